import type { Stream } from "../scenario/trial.js";
import type { Repeat } from "./repeats.js";
import type { Proof } from "./result.js";
import { largest } from "./tally.js";
import type { Termination } from "./terminations.js";

const CONFIDENCE = 0.95;
// A connection that has been idle for longer has been closed.
const STILL_OPEN_MS = 2500;

/** What a pass shows, and what it does not. Failures come in bursts, so the sample is the repeat and not the request. */
export function proofOf(streams: Stream[], repeats: Repeat[]): Proof {
  const terminations = repeats.flatMap((repeat) => repeat.terminations);
  // --max-errors lets a trial pass that lost requests.
  const isClean = repeats.every(({ losses }) => losses.length === 0);
  const inFlight = terminations.flatMap((termination) => termination.inFlight);
  const hadKeptAlive = ({ requests, fromMs }: Termination): boolean =>
    requests.some(
      (request) => streams[request.stream]?.connection === "keep-alive" && request.endMs >= fromMs - STILL_OPEN_MS,
    );
  const untested = [
    ...(inFlight.length === 0 ? ["the drain, since no request was in flight at the signal"] : []),
    ...(terminations.some(hadKeptAlive) ? [] : ["kept-alive connections, since none was open to a stopping pod"]),
    ...(streams.some(({ connection }) => connection === "fresh")
      ? []
      : ["new connections, since no stream opened any"]),
    "your own ingress or load balancer",
  ];
  return {
    inFlightAtSignal: inFlight.length,
    longestRequestMs: largest(inFlight.map(({ startMs, endMs }) => endMs - startMs)),
    lossChanceBelow: isClean ? 1 - (1 - CONFIDENCE) ** (1 / repeats.length) : 1,
    untested,
  };
}
