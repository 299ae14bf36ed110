import { groupBy } from "../../../basics/tally.js";
import { protocolNameOf } from "../../../model/protocols.js";
import { isOurStream, isSteady } from "../../../model/streams.js";
import type { Request } from "../../../record/requests.js";
import { counted } from "../../../text/quantities.js";
import { ofType } from "../../digest/digest.js";
import type { Repeat } from "../../facts/repeats.js";
import { wasOpenAtStop, type Termination } from "../../facts/termination.js";
import { REAPING_MS } from "../../facts/tolerances.js";
import { aboutPods, unknownIf, type CheckedFacts, type Checker } from "../checker.js";

function nothingWasOpen({ repeat, terminations, disruptedAtMs }: Repeat, facts: CheckedFacts): string | false {
  if (facts.trial.allowUntested?.includes("drain")) return false;
  const spans = ({ startMs, endMs }: Request, { fromMs }: Termination): boolean => startMs < fromMs && endMs > fromMs;
  const hadOne = (stop: Termination): boolean =>
    stop.inFlight.length > 0 ||
    stop.requests.some((it) => spans(it, stop) || (wasOpenAtStop(it, stop) && it.endMs >= disruptedAtMs));
  const signalled = terminations.filter(({ step }) => step !== "power-cut");
  const isUntested =
    [...groupBy(signalled, ({ step }) => step).values()].some((stops) => !stops.some(hadOne)) ||
    facts.gatewayRestarts.some((it) => it.repeat === repeat && it.stopped > 0 && it.inFlight.length === 0);
  return (
    isUntested &&
    `No stream or call is known to have been open on a pod as it began to stop in repeat ${repeat}. ` +
      "Pick one that lasts longer, and keep the ingress path among the streams, since it names each pod."
  );
}

/** A stream that we ended, long after its pod had gone, had been dead without our knowing. */
function outlivedPod({ terminations }: Repeat): string | false {
  const hasDeadStream = ({ gone, requests, toMs }: Termination): boolean =>
    gone && requests.some((it) => it.phase === "lasting" && !it.error && !it.notLost && it.endMs > toMs + REAPING_MS);
  return aboutPods(
    terminations.filter(hasDeadStream),
    "went and left a stream that never ended. Say with --silence how long one may be silent.",
  );
}

/** Trying again is safe, but helps only if some pod then takes the request. */
function stillTurnedAway({ repeat, terminations }: Repeat, { digest, trial }: CheckedFacts): string | false {
  const overMs = Math.max(...terminations.map(({ toMs }) => toMs));
  const late = digest.requests.filter(
    (it) =>
      it.phase === "turned-away" &&
      it.repeat === repeat &&
      it.startMs > overMs &&
      isSteady(trial.traffic.streams[it.stream]),
  );
  return (
    terminations.length > 0 &&
    late.length > 0 &&
    `Pods that were not stopping turned ${counted(late.length, "request")} away (${late[0]?.notLost}) in repeat ${repeat}, so a client's retry may not have helped. Read their logs.`
  );
}

function neverResumed(
  { repeat, disruptedAtMs, terminations }: Repeat,
  { digest, trial }: CheckedFacts,
): string | false {
  const wasSeen = ofType(digest.probe, "resumed").some(
    (it) => it.atOnce && it.repeat === repeat && it.atMs >= disruptedAtMs,
  );
  return (
    trial.traffic.resumes === true &&
    terminations.length > 0 &&
    !wasSeen &&
    `No stream brought an event that its client had missed in repeat ${repeat}, so --resumes was not tested. Pick a stream with an event every few seconds.`
  );
}

/** For every protocol but HTTP/1.1, a quick success says little: what counts is what happens to open streams. */
export const streamOpen: Checker = (facts) => {
  if (!facts.trial.traffic.streams.some((it) => isOurStream(it) && protocolNameOf(it) !== "http1")) return undefined;
  // A repeat that lost something was evidently tested.
  const clean = facts.repeats.filter(({ isWhole, requests }) => isWhole && requests.every(({ error }) => !error));
  const tests = [nothingWasOpen, outlivedPod, stillTurnedAway, neverResumed];
  return unknownIf(...clean.flatMap((repeat) => tests.map((test) => test(repeat, facts))));
};
