import type { Recorded } from "../record/entries.js";
import { stopsNode } from "../scenario/disruptions.js";
import type { Trial } from "../scenario/trial.js";
import { doubtsAboutCourse } from "./course.js";
import { doubtsAboutBaseline, doubtsAboutRecord } from "./doubts.js";
import { BLOCKING, findingsOf } from "./findings/table.js";
import { doubtsAboutLoad, isRateLimited } from "./load.js";
import { outcomeOf } from "./outcome.js";
import { isHarnessFailure, probeOverloads } from "./overload.js";
import { proofOf } from "./proof.js";
import { recoveriesOf } from "./recovery.js";
import { repeatsOf } from "./repeats.js";
import { requestsOf, unendedOf, type Request } from "./requests.js";
import type { Cause, TrialResult, Verdict } from "./result.js";
import type { RoundFacts } from "./round.js";
import { overloadAround, spellsOf } from "./spells.js";
import { longestOutageMs, streamResults } from "./streams.js";
import { countBy } from "./tally.js";
import { terminationsOf } from "./terminations.js";

/** Judges one trial from its record and from what its round shares. */
export function judgeTrial(trial: Trial, recorded: Recorded, round: RoundFacts): Omit<TrialResult, "round"> {
  const { streams, rate } = trial.traffic;
  const requests = requestsOf(recorded);
  const terminations = terminationsOf(recorded, requests, round);
  const repeats = repeatsOf(recorded, requests, terminations, trial);
  const counted = repeats.flatMap((repeat) => repeat.requests);
  const spells = spellsOf([...round.overloads, ...probeOverloads([...counted, ...unendedOf(recorded)])]);

  const isOurs = (request: Request): boolean =>
    streams.some((stream, index) => index === request.stream && isHarnessFailure(request, stream));
  const causeOf = (request: Request): Cause | undefined => {
    if (request.error === undefined) return undefined;
    const span = { fromMs: request.startMs, toMs: request.endMs };
    return isOurs(request) || overloadAround(spells, span) ? "overloaded" : "unexplained";
  };
  const losses = repeats
    .flatMap((repeat) => repeat.losses)
    .filter((request) => causeOf(request) !== "overloaded" && !isRateLimited(request));

  const settlements = repeats.flatMap((repeat) => (overloadAround(spells, repeat) ? [] : (repeat.settlement ?? [])));
  const freshLosses = losses.filter(({ stream }) => streams[stream]?.connection === "fresh");
  const undisturbed = terminations.filter((termination) => !overloadAround(spells, termination));
  const findings = findingsOf({ settings: trial.settings, terminations: undisturbed, settlements, freshLosses });

  const doubts = [
    ...doubtsAboutRecord(recorded),
    ...repeats.flatMap(doubtsAboutBaseline),
    ...doubtsAboutCourse(trial, recorded, round, repeats),
    ...doubtsAboutLoad(repeats, spells, counted.filter(isOurs)),
  ];
  const failed = losses.length > trial.maxErrors || findings.some(({ id }) => BLOCKING.includes(id));
  const verdict: Verdict = failed ? "fail" : doubts.length > 0 ? "inconclusive" : "pass";
  const outcome = outcomeOf(trial.expect, verdict, findings, doubts.length > 0);

  const { graceSeconds, preStop, pid1, onSignal, replicas, priorityClass, budget, shutdownTimeoutSeconds } =
    trial.settings;
  return {
    id: trial.id,
    scenario: trial.scenario,
    variant: trial.variant,
    about: trial.about,
    disruption: trial.disruption,
    config: {
      app: trial.app,
      graceSeconds,
      preStop,
      pid1,
      onSignal,
      replicas,
      priorityClass,
      budget,
      shutdownTimeoutSeconds,
    },
    verdict,
    expected: trial.expect.verdict,
    expectedBecause: trial.expect.because,
    outcome,
    inconclusiveReasons: outcome === "inconclusive" ? doubts : [],
    caveats: outcome === "inconclusive" ? [] : doubts,
    repeats: repeats.filter(({ isWhole, settlement }) => isWhole && settlement?.outcome === "settled").length,
    terminations: terminations.filter(
      ({ reached, exits, gone, step }) => reached && (exits || (gone && stopsNode(step))),
    ).length,
    longestOutageMs: longestOutageMs(repeats, rate),
    streams: streamResults(streams, counted),
    causes: countBy(counted, causeOf),
    findings,
    recoveries: recoveriesOf(recorded, repeats, round),
    proof: verdict === "pass" ? proofOf(streams, repeats) : null,
  };
}
