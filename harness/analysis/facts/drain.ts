/** Whether a pod of the user's was seen to finish a request after it had been told to stop. */
import { groupBy } from "../../basics/tally.js";
import { protocolOf } from "../../model/protocols.js";
import type { Stream, Trial } from "../../model/trial.js";
import type { ProbeEntry } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";
import { ofType, type Digest } from "../digest/digest.js";
import { signalTimesOf } from "./signal-time.js";
import { exitTimesOf, wasOpenAtStop, type Drain, type Termination } from "./termination.js";
import { DELETION_NEWS_MS } from "./tolerances.js";

// A busy node can take this long to deliver the signal after the hook has ended.
const DELIVERY_MS = 1500;
// An answer that was sent just before the server died can reach us just after its refusal.
const AFTER_CLOSE_MS = 200;
// A request that was cut sooner than this may still have been in the listener's queue.
const ACCEPT_MS = 200;
const AT_STOP_MS = 1500;

type Held = Pick<ProbeEntry & { type: "held" }, "kind" | "completedAfterMs" | "isSerial"> & { request: Request };

/** Whether a server accepted the request and lost it by stopping. By `toldByMs` it had surely been told to stop. */
function wasLost(held: Held, stop: Termination, toldByMs: number, streams: Stream[]): boolean {
  const { request, kind, completedAfterMs } = held;
  const { startMs, endMs, error = "" } = request;
  // A request that began this late does not count, since no client would have sent it to this pod.
  if (kind === "head" || startMs > toldByMs - ACCEPT_MS || endMs - startMs < ACCEPT_MS) return false;
  if (kind === "slow" || completedAfterMs !== undefined) return true;
  // A server can also time out waiting for a body, so the failure must come with its stop.
  const stoppedAtMs = Math.min(stop.closedAtMs ?? Infinity, exitTimesOf(stop)[0]?.fromMs ?? Infinity);
  return !protocolOf(streams[request.stream]).isStatus(error) && stoppedAtMs <= endMs + AT_STOP_MS;
}

export function drainFinderOf(digest: Digest, trial: Trial): (stop: Termination) => Drain {
  const requests = new Map(digest.requests.filter(({ phase }) => phase === "held").map((it) => [it.id, it]));
  const heldByPod = groupBy(ofType(digest.probe, "held"), ({ pod }) => pod);

  return (stop) => {
    const { earliestMs, latestMs = Infinity, hookEndMs, isExact } = signalTimesOf(stop, trial, digest);
    const toldByMs = Math.min((stop.closedAtMs ?? Infinity) + AFTER_CLOSE_MS, latestMs + DELIVERY_MS);
    const held = (heldByPod.get(stop.pod) ?? []).flatMap((entry): Held | [] => {
      const request = requests.get(entry.id);
      return request && request.endMs >= stop.fromMs - DELETION_NEWS_MS ? { ...entry, request } : [];
    });

    const answered = held.filter(({ request }) => request.error === undefined && request.endMs >= stop.fromMs);
    // With one worker, the next request waits in the listener's queue while the server exits.
    const mayCount = held.filter(({ request, isSerial }, index) => request.error && !(isSerial && index > 0));
    const lost = mayCount.filter((it) => wasLost(it, stop, toldByMs, trial.traffic.streams));
    const isShown = [...stop.requests, ...answered.map(({ request }) => request)].some(
      (it) => it.error === undefined && (it.endMs >= toldByMs || wasOpenAtStop(it, stop)),
    );
    const atSignal = held.filter(({ request }) => request.endMs >= earliestMs - DELETION_NEWS_MS);
    // A request that was opened later than this met a server that was already exiting.
    const openedByMs = isExact ? earliestMs + DELIVERY_MS / 2 : Infinity;
    const wasCut = atSignal.some(
      ({ kind, request }) => kind === "head" && request.error && request.startMs <= openedByMs,
    );
    return {
      seen: isShown ? "shown" : wasCut ? "head-cut" : atSignal.length > 0 ? "too-soon" : "not-held",
      counted: [...answered, ...lost].map(({ request }) => request),
      delayed: answered.filter(({ kind }) => kind !== "slow").map(({ request }) => request),
      blocked: held
        .filter(({ isSerial }) => isSerial)
        .map(({ request }) => ({ fromMs: request.startMs, toMs: Math.min(request.endMs, hookEndMs ?? earliestMs) })),
    };
  };
}
