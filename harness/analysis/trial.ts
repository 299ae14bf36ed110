import { stopsNode } from "../model/disruptions.js";
import type { TrialResult, Verdict } from "../model/result.js";
import { isSteady } from "../model/streams.js";
import type { Trial } from "../model/trial.js";
import type { Request } from "../record/requests.js";
import { countBy, groupBy } from "../tally.js";
import type { Failure } from "./causes/explain.js";
import { blameOf } from "./checks/blame.js";
import { doubtsAboutCourse, isDone } from "./checks/course.js";
import { doubtsAboutBaseline, doubtsAboutRecord } from "./checks/doubts.js";
import { doubtsAboutLostProbes } from "./checks/lost-probes.js";
import { doubtsAboutService } from "./checks/service-reach.js";
import { doubtOf, isWaived, untestedIn, waiverOf } from "./checks/untested.js";
import { warningsOf } from "./checks/warnings.js";
import type { Digest } from "./digest/digest.js";
import { attribute, seenFromOutside } from "./facts/outside.js";
import { overloadAround } from "./facts/overload-spans.js";
import { podsOf } from "./facts/pods.js";
import { repeatsOf, type Repeat } from "./facts/repeats.js";
import type { RoundFacts } from "./facts/round.js";
import { terminationsOf } from "./facts/terminations.js";
import { BLOCKING, findingsOf } from "./findings/table.js";
import { proofOf } from "./measures/proof.js";
import { recoveriesOf } from "./measures/recovery.js";
import { shutdownsOf } from "./measures/shutdown.js";
import { longestOutageMs, streamResults } from "./measures/streams.js";
import { outcomeOf } from "./outcome.js";
import type { Examined } from "./timeline/timeline.js";

/** Judges one trial from its record and from what its round shares. `examined` is what the judgement rests on. */
export function judgeTrial(
  trial: Trial,
  digest: Digest,
  round: RoundFacts,
): { result: Omit<TrialResult, "round" | "command">; examined: Examined } {
  const { streams, rate, lag } = trial.traffic;
  const isUsers = trial.app === "user";
  if (isUsers) attribute(digest, round);
  const stops = terminationsOf(digest, round, streams);
  const { terminations, doubts: aboutAnswers } = isUsers
    ? seenFromOutside(stops, trial, digest)
    : { terminations: stops, doubts: [] };
  const repeats = repeatsOf(digest, terminations, trial);
  // `concat` sizes its array once, where `flatMap` grows it and leaves each smaller one to the collector.
  const counted = ([] as Request[]).concat(...repeats.map((repeat) => repeat.requests));
  const pods = podsOf(digest, terminations, round);
  const shutdowns = shutdownsOf(trial, digest, pods, round);

  const blame = blameOf(trial, { digest, round, pods }, repeats, counted);
  const { failures, losses, settlements, spells } = blame;
  const findings = findingsOf({
    ...{
      app: trial.app,
      settings: trial.settings,
      maxErrors: trial.maxErrors,
      lint: trial.workload?.lint ?? [],
      lag,
      settlements,
      losses,
    },
    terminations: terminations.filter((termination) => !overloadAround(spells, termination)),
    shutdowns: shutdowns.filter(({ stop }) => !overloadAround(spells, stop)),
    freshLosses: losses
      .map(({ request }) => request)
      .filter(({ stream }) => isSteady(streams[stream]) && streams[stream]?.connection === "fresh"),
  });

  const lostAnswers = doubtsAboutLostProbes(digest, round, repeats);
  const doubts = [
    ...doubtsAboutRecord(digest),
    ...repeats.flatMap(doubtsAboutBaseline),
    ...doubtsAboutCourse(trial, digest, round, repeats),
    ...lostAnswers,
    ...doubtsAboutService(trial, digest, { pods, round }, repeats),
    ...blame.doubts,
    ...aboutAnswers,
  ];
  const failed = losses.length > trial.maxErrors || findings.some(({ id }) => BLOCKING.includes(id));
  // A trial that failed or broke off has a better reason than what it left untested.
  const untested = failed || doubts.length > 0 ? [] : untestedIn(trial, digest, terminations);
  const unwaived = untested.filter((it) => !isWaived(trial, it));
  doubts.push(...unwaived.map(doubtOf));
  const verdict: Verdict = failed ? "fail" : doubts.length > 0 ? "inconclusive" : "pass";
  const commandExitCode = digest.harness.find((entry) => entry.type === "command-ended")?.exitCode;
  const outcome = commandExitCode ? "unexpected" : outcomeOf(trial.expect, verdict, findings, doubts.length > 0);

  const isInconclusive = verdict === "inconclusive" || outcome === "inconclusive";
  const failuresIn = groupBy(failures, ({ request }) => request.repeat);
  const stuckPods = digest.harness.flatMap((entry) => (entry.type === "overdue" ? entry.explanation : []));
  const result = {
    id: trial.id,
    scenario: trial.scenario,
    variant: trial.variant,
    about: trial.about,
    disruption: trial.disruption,
    config: configOf(trial),
    ...(trial.workload && { workload: trial.workload }),
    ...(commandExitCode !== undefined && { commandExitCode }),
    verdict,
    expected: trial.expect.verdict,
    expectedBecause: trial.expect.because,
    outcome,
    inconclusiveReasons: isInconclusive ? doubts : [],
    caveats: isInconclusive ? [] : doubts,
    warnings: [...(verdict === "pass" ? untested.map(waiverOf) : []), ...warningsOf(trial, digest, round, repeats)],
    ...(untested.length > 0 && { untested: untested.map(({ what }) => what) }),
    recordIsWhole:
      isDone(digest) &&
      digest.holes.length + lostAnswers.length === 0 &&
      repeats.every(({ isWhole, repeat }) => isWhole && round.isWhole(repeat)),
    repeats: repeats.filter(ranToItsEnd).length,
    terminations: terminations.filter(
      ({ reached, exits, gone, step }) => reached && (exits || (gone && stopsNode(step))),
    ).length,
    longestOutageMs: longestOutageMs(repeats, trial.traffic),
    rate,
    ...(lag && { injectedLag: lag }),
    streams: streamResults(trial.traffic, counted, digest.probe),
    causes: countBy(failures, ({ cause }) => cause),
    failures: groupsOf(failures),
    findings,
    shutdowns: shutdowns.map(({ shutdown }) => shutdown),
    ...(stuckPods.length > 0 && { stuckPods }),
    byRepeat: repeats.map((facts) => ({
      repeat: facts.repeat,
      sent: facts.requests.length,
      lost: failuresIn.get(facts.repeat)?.length ?? 0,
      causes: countBy(failuresIn.get(facts.repeat) ?? [], ({ cause }) => cause),
      isSound: ranToItsEnd(facts) && facts.baselineFailures.length === 0 && !overloadAround(spells, facts),
    })),
    recoveries: recoveriesOf(digest, repeats, round),
    proof: verdict === "pass" ? proofOf(trial, repeats, digest, untested) : null,
  };
  return { result, examined: { trial, digest, round, repeats, pods, failures, shutdowns } };
}

const ranToItsEnd = ({ isWhole, settlement }: Repeat): boolean => isWhole && settlement?.outcome === "settled";

function configOf({ app, settings }: Trial): TrialResult["config"] {
  const { graceSeconds, preStop, pid1, onSignal, replicas, priorityClass, budget, shutdownTimeoutSeconds } = settings;
  const usual = { graceSeconds, preStop, pid1, onSignal, replicas, priorityClass, budget, shutdownTimeoutSeconds };
  return { app, ...usual, sidecar: settings.sidecar };
}

function groupsOf(failures: Failure[]): TrialResult["failures"] {
  return [...groupBy(failures, ({ cause, basis }) => `${cause} ${basis}`).values()]
    .flatMap((group) => (group[0] ? { cause: group[0].cause, basis: group[0].basis, count: group.length } : []))
    .sort((a, b) => b.count - a.count);
}
