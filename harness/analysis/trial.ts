import type { Recorded } from "../record/entries.js";
import type { Trial } from "../scenario/trial.js";
import { doubtsAboutBaseline, doubtsAboutRecord, doubtsAboutRepeat } from "./doubts.js";
import { BLOCKING, findingsOf } from "./findings.js";
import { outcomeOf } from "./outcome.js";
import { isHarnessFailure, overloadAround, probeOverloads, type Overload } from "./overload.js";
import { proofOf } from "./proof.js";
import { repeatsOf, type Repeat } from "./repeats.js";
import { countBy, requestsOf, type Request } from "./requests.js";
import type { Cause, TrialResult, Verdict } from "./result.js";
import type { RoundFacts } from "./round.js";
import { longestOutageMs, streamResults } from "./streams.js";
import { terminationsOf, type Termination } from "./terminations.js";
import { plural } from "./wording.js";

const RATE_LIMITED = "429";
const LIGHTEN = "Lower --parallel or --rate, or stop other work on the machine.";

/** Judges one trial from its record and from what its round shares. */
export function judgeTrial(trial: Trial, recorded: Recorded, round: RoundFacts): Omit<TrialResult, "round"> {
  const { streams, rate } = trial.traffic;
  const requests = requestsOf(recorded);
  const repeats = repeatsOf(recorded, requests, streams);
  const counted = repeats.flatMap((repeat) => repeat.requests);
  const terminations = terminationsOf(recorded, requests, round.clockOffsetMs);
  const overloads = [...round.overloads, ...probeOverloads(counted)];

  const isOurs = (request: Request): boolean =>
    streams.some((stream, index) => index === request.stream && isHarnessFailure(request, stream));
  const causeOf = (request: Request): Cause | undefined => {
    if (request.error === undefined) return undefined;
    const span = { fromMs: request.startMs, toMs: request.endMs };
    return isOurs(request) || overloadAround(overloads, span) ? "overloaded" : "unexplained";
  };
  const losses = repeats
    .flatMap((repeat) => repeat.losses)
    .filter((request) => causeOf(request) !== "overloaded" && request.error !== RATE_LIMITED);

  const [stall] = repeats.flatMap((repeat) =>
    repeat.settlement?.outcome === "stalled" && !overloadAround(overloads, repeat) ? repeat.settlement.detail : [],
  );
  const undisturbed = terminations.filter((termination) => !overloadAround(overloads, termination));
  const findings = findingsOf({ settings: trial.settings, terminations: undisturbed, stall });

  const doubts = [
    ...doubtsAboutRecord(recorded),
    ...repeats.flatMap(doubtsAboutBaseline),
    ...doubtsAboutCourse(trial, recorded, round, repeats, terminations),
    ...doubtsAboutLoad(repeats, overloads, counted.filter(isOurs)),
  ];
  const failed = losses.length > trial.maxErrors || findings.some(({ id }) => BLOCKING.includes(id));
  const verdict: Verdict = failed ? "fail" : doubts.length > 0 ? "inconclusive" : "pass";
  const outcome = outcomeOf(trial.expect, verdict, findings, doubts.length > 0);

  const { graceSeconds, preStop, pid1, onSignal, replicas } = trial.settings;
  return {
    id: trial.id,
    scenario: trial.scenario,
    variant: trial.variant,
    about: trial.about,
    disruption: trial.disruption,
    config: { graceSeconds, preStop, pid1, onSignal, replicas },
    verdict,
    expected: trial.expect.verdict,
    expectedBecause: trial.expect.because,
    outcome,
    inconclusiveReasons: outcome === "inconclusive" ? doubts : [],
    caveats: outcome === "inconclusive" ? [] : doubts,
    repeats: repeats.filter(({ isWhole, settlement }) => isWhole && settlement?.outcome === "settled").length,
    terminations: terminations.filter(({ reached, exits }) => reached && exits).length,
    longestOutageMs: longestOutageMs(repeats, rate),
    streams: streamResults(streams, counted),
    causes: countBy(counted, causeOf),
    findings,
    proof: verdict === "pass" ? proofOf(streams, counted, terminations, repeats.length) : null,
  };
}

function doubtsAboutCourse(
  trial: Trial,
  recorded: Recorded,
  round: RoundFacts,
  repeats: Repeat[],
  terminations: Termination[],
): string[] {
  const isDone = recorded.harness.some((entry) => entry.type === "phase" && entry.phase === "done");
  // An unfinished trial's last repeat lacks all sorts of things, for one reason.
  const ended = repeats.filter(({ isWhole }) => isDone || isWhole);
  const doubts = ended.flatMap((facts) =>
    doubtsAboutRepeat(
      facts,
      terminations.filter(({ repeat }) => repeat === facts.repeat),
    ),
  );
  const why = (otherwise: string): string[] => (round.gaps.length > 0 ? round.gaps : [otherwise]);

  if (!isDone) return [...doubts, ...why("The run ended before this trial did.")];
  if (!repeats.every(({ repeat }) => round.wasWatched(repeat))) {
    return [...doubts, ...why("The control's record has a gap, so nothing shows that the machine kept up.")];
  }
  const settled = repeats.filter(({ settlement }) => settlement?.outcome === "settled").length;
  const isExplained = doubts.length > 0 || recorded.harness.some(({ type }) => type === "not-ready");
  if (settled < trial.repeat && !isExplained)
    return [`Only ${settled} of ${plural(trial.repeat, "repeat")} ran to the end.`];
  return doubts;
}

function doubtsAboutLoad(repeats: Repeat[], overloads: Overload[], ownFailures: Request[]): string[] {
  const doubts = repeats.flatMap((repeat) => {
    const worst = overloadAround(overloads, repeat);
    return worst ? `The machine was overloaded in repeat ${repeat.repeat}: ${worst.evidence}. ${LIGHTEN}` : [];
  });
  const [own] = ownFailures;
  if (own)
    doubts.push(
      `${plural(ownFailures.length, "request")} failed in the probe or nginx itself (${own.error}). ${LIGHTEN}`,
    );
  if (repeats.some(({ requests }) => requests.some(({ error }) => error === RATE_LIMITED))) {
    doubts.push("The app rate-limited the probe with 429. Lower --rate, or exempt the probe.");
  }
  return doubts;
}
