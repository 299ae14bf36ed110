import { countBy, groupBy } from "../basics/tally.js";
import { stopsNode } from "../model/disruptions.js";
import type { Check, TrialResult } from "../model/result.js";
import type { Trial, UserWorkload } from "../model/trial.js";
import { blameOf, type Examined } from "./causes/excuses.js";
import type { Failure } from "./causes/find-cause.js";
import { hasPhase, type Digest } from "./digest/digest.js";
import { overloadAround } from "./facts/overload-spans.js";
import type { Repeat } from "./facts/repeats.js";
import type { RoundFacts } from "./facts/round.js";
import { trialFactsOf } from "./facts/trial-facts.js";
import { untestedIn } from "./facts/untested.js";
import { serverResultOf } from "./facts/users-pods/server.js";
import { findingsOf, type Fixable } from "./findings/table.js";
import { gatewayResultOf } from "./measures/gateway.js";
import { jobsResultOf } from "./measures/jobs.js";
import { proofOf } from "./measures/proof.js";
import { recoveriesOf } from "./measures/recovery.js";
import { shutdownResultOf } from "./measures/shutdowns.js";
import { longestOutageMs, streamResults } from "./measures/streams.js";
import { upgradeLossesOf } from "./measures/upgrade.js";
import { warningsOf } from "./measures/warnings.js";
import { outcomeOf } from "./outcome.js";
import { runCheckers, verdictOf } from "./verdict.js";

type Judged = Omit<TrialResult, "round" | "command">;

/** Judges one trial from its record and from what its round shares. */
export function judgeTrial(
  trial: Trial,
  digest: Digest,
  round: RoundFacts,
): { result: Judged; examined: Examined; fixables: Fixable[] } {
  const facts = trialFactsOf(trial, digest, round);
  const examined: Examined = { ...facts, ...blameOf(facts) };
  const fixables = findingsOf(examined);
  const findings = fixables.map(({ finding }) => finding);
  const { checks, doubts } = runCheckers({ ...examined, findings });
  const verdict = verdictOf(checks);

  const { terminations, repeats, shutdowns, failures, overloads } = examined;
  const answerOf = (id: string): Check["answer"] | undefined => checks.find((check) => check.id === id)?.answer;
  const untested = answerOf("shutdown-tested") ? untestedIn(facts) : [];
  const commandExitCode = digest.harness.find((entry) => entry.type === "command-ended")?.exitCode;
  // Under `watch`, the failure of the user's own command is unexpected whatever the verdict.
  const outcome = commandExitCode ? "unexpected" : outcomeOf(trial.expect, verdict, findings, doubts.length > 0);

  const isInconclusive = verdict === "inconclusive" || outcome === "inconclusive";
  const failuresIn = groupBy(failures, ({ request }) => request.repeat);
  const stuckPods = digest.harness.flatMap((entry) => (entry.type === "overdue" ? entry.explanation : []));
  const stopped = terminations.filter(
    ({ reached, exits, gone, step }) => reached && (exits || (gone && stopsNode(step))),
  );
  const jobs = jobsResultOf(facts);
  const result: Judged = {
    id: trial.id,
    scenario: trial.scenario,
    variant: trial.variant,
    about: trial.about,
    disruption: trial.disruption,
    config: configOf(trial),
    ...(trial.workload && { workload: withoutOutline(trial.workload) }),
    ...serverResultOf(trial, digest),
    ...(commandExitCode !== undefined && { commandExitCode }),
    verdict,
    checks,
    expected: trial.expect.verdict,
    expectedBecause: trial.expect.because,
    outcome,
    inconclusiveReasons: isInconclusive ? doubts : [],
    caveats: isInconclusive ? [] : doubts,
    warnings: warningsOf(facts, verdict === "pass" ? untested : []),
    ...(untested.length > 0 && { untested: untested.map(({ what }) => what) }),
    recordIsWhole:
      hasPhase(digest, "done") &&
      digest.holes.length === 0 &&
      answerOf("lost-probes") === "pass" &&
      repeats.every(({ isWhole, repeat }) => isWhole && round.isWhole(repeat)),
    repeats: repeats.filter(ranToItsEnd).length,
    terminations: facts.gatewayRestarts.reduce((sum, it) => sum + it.stopped, stopped.length),
    longestOutageMs: longestOutageMs(repeats, trial.traffic),
    rate: trial.traffic.rate,
    ...(trial.traffic.lag && { injectedLag: trial.traffic.lag }),
    ...(trial.traffic.gateway && { gateway: gatewayResultOf(trial.traffic.gateway, examined) }),
    streams: streamResults(trial.traffic, facts.requests, digest),
    ...(jobs && { jobs }),
    causes: countBy(failures, ({ cause }) => cause),
    failures: groupsOf(failures),
    ...(trial.oldSettings && {
      upgrade: {
        oldConfig: configOf({ ...trial, settings: trial.oldSettings }),
        ...upgradeLossesOf(examined, findings, doubts.length === 0),
      },
    }),
    findings,
    shutdowns: shutdowns.map(shutdownResultOf),
    ...(stuckPods.length > 0 && { stuckPods }),
    byRepeat: repeats.map((it) => ({
      repeat: it.repeat,
      sent: it.requests.length,
      lost: failuresIn.get(it.repeat)?.length ?? 0,
      causes: countBy(failuresIn.get(it.repeat) ?? [], ({ cause }) => cause),
      isSound: ranToItsEnd(it) && it.baselineFailures.length === 0 && !overloadAround(overloads, it),
    })),
    recoveries: recoveriesOf(facts),
    proof: verdict === "pass" ? proofOf(facts, untested) : null,
  };
  return { result, examined, fixables };
}

function withoutOutline(workload: UserWorkload): TrialResult["workload"] {
  const shown = { ...workload };
  delete shown.outline;
  return shown;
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
