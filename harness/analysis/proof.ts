import type { Trial } from "../scenario/trial.js";
import { largest } from "../tally.js";
import type { Repeat } from "./repeats.js";
import type { Proof } from "./result.js";
import type { Termination } from "./terminations.js";
import { untestedIngress } from "./url-route.js";

const CONFIDENCE = 0.95;
// A connection that has been idle for longer has been closed.
const STILL_OPEN_MS = 2500;

/** What a pass shows, and what it does not. Failures come in bursts, so the sample is the repeat and not the request. */
export function proofOf(
  { app, workload, traffic: { streams, engine } }: Trial,
  repeats: Repeat[],
  sawConnections: boolean,
): Proof {
  const terminations = repeats.flatMap((repeat) => repeat.terminations);
  // --max-errors lets a trial pass that lost requests.
  const isClean = repeats.every(({ losses }) => losses.length === 0);
  const inFlight = terminations.flatMap((termination) => termination.inFlight);
  const hadKeptAlive = ({ requests, fromMs }: Termination): boolean =>
    requests.some(
      (request) => streams[request.stream]?.connection === "keep-alive" && request.endMs >= fromMs - STILL_OPEN_MS,
    );
  const has = (test: (stream: Trial["traffic"]["streams"][number]) => boolean): boolean => streams.some(test);
  const isUsers = app === "user";
  const cannotTell =
    isUsers && has(({ connection }) => connection === "keep-alive") && !(sawConnections && engine !== "k6");
  const ofStopping = [
    inFlight.length === 0 &&
      (isUsers
        ? "the drain, since no request is known to have been in flight at the signal (--slow-path keeps some in flight)"
        : "the drain, since no request was in flight at the signal"),
    !terminations.some(hadKeptAlive) &&
      (cannotTell
        ? "that a kept-alive connection led to a stopping pod, which is likely but could not be seen here"
        : "kept-alive connections, since none was open to a stopping pod"),
  ];
  const untested = [
    ...(terminations.length > 0 ? ofStopping : ["the stopping of its own pods, since none was replaced"]),
    !has(({ connection }) => connection === "fresh") && "new connections, since no stream opened any",
    untestedIngress(streams, workload),
  ].filter((phrase) => phrase !== false);
  return {
    inFlightAtSignal: inFlight.length,
    longestRequestMs: largest(inFlight.map(({ startMs, endMs }) => endMs - startMs)),
    lossChanceBelow: isClean ? 1 - (1 - CONFIDENCE) ** (1 / repeats.length) : 1,
    untested,
  };
}
