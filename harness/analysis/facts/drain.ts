/** Whether a pod of the user's was seen to finish a request after it had been told to stop. */
import { signalTimeOf } from "../../model/hook-time.js";
import type { Settings } from "../../model/trial.js";
import type { ProbeEntry } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";
import { groupBy } from "../../tally.js";
import { counted } from "../../text/quantities.js";
import type { Failure } from "../causes/explain.js";
import type { Digest } from "../digest/digest.js";
import { exitTimesOf } from "./exit-times.js";
import { DELETION_NEWS_MS, hookFinderOf } from "./hook-run.js";
import type { Span } from "./overload.js";
import type { Termination } from "./terminations.js";

// From a hook's end until the runtime has delivered the signal, on a busy node.
const DELIVERY_MS = 1500;
const EXEC_START_MS = 500;
// An answer that was sent just before the server died can reach us just after its refusal.
const AFTER_CLOSE_MS = 200;
// One that was cut sooner may have been in the listener's queue still.
const ACCEPT_MS = 200;
const AT_STOP_MS = 1500;

type Held = Pick<ProbeEntry & { type: "held" }, "kind" | "completedAfterMs" | "isSerial"> & { request: Request };

export interface Drain {
  /**
   * - `shown`: it answered a request when it had surely been told to stop.
   * - `head-cut`: it dropped a request whose head was not whole yet, as some servers that drain do too.
   * - `too-soon`: it answered a held request, but perhaps before its signal.
   * - `not-held`: no request was held at it.
   */
  seen: "shown" | "head-cut" | "too-soon" | "not-held";
  /** The held requests that show something, be it an answer or a loss. */
  counted: Request[];
  /** Those of them that were quick but for our holding them. */
  delayed: Request[];
  /** While a held request took up its only worker, and it would otherwise have answered others. */
  blocked: Span[];
}

/** The latest that the kubelet can have sent the signal. Undefined where the record does not show that. */
function signalledByMs(stop: Termination, settings: Settings, hookEndMs: number | undefined): number | undefined {
  const { hook, killingAtMs, hookFailedAtMs, graceFromMs } = stop;
  if (hookFailedAtMs !== undefined) return hookFailedAtMs;
  const { signalMs, isExact } = signalTimeOf(settings);
  // A hook that the manifests do not have may have been injected into the server's container.
  if (!isExact || (hook !== undefined && !settings.preStop) || killingAtMs === undefined) return hookEndMs;
  const dueMs = Math.max(graceFromMs, killingAtMs) + signalMs;
  return hook === "exec" ? Math.max(dueMs, hookEndMs ?? dueMs + EXEC_START_MS) : dueMs;
}

/** A server accepted it, and then lost it by stopping. `toldByMs` is when it had surely been told to. */
function wasLost({ request, kind, completedAfterMs }: Held, stop: Termination, toldByMs: number): boolean {
  const { startMs, endMs, error = "" } = request;
  // By then no client would have sent it there.
  if (kind === "head" || startMs > toldByMs - ACCEPT_MS || endMs - startMs < ACCEPT_MS) return false;
  if (kind === "slow" || completedAfterMs !== undefined) return true;
  // A server may also tire of waiting for a body.
  const stoppedAtMs = Math.min(stop.closedAtMs ?? Infinity, exitTimesOf(stop)[0]?.fromMs ?? Infinity);
  return !/^\d+$/.test(error) && stoppedAtMs <= endMs + AT_STOP_MS;
}

export function drainFinderOf(digest: Digest, settings: Settings): (stop: Termination) => Drain {
  const findHook = hookFinderOf(digest);
  const { signalMs, isExact } = signalTimeOf(settings);
  const requests = new Map(digest.requests.filter(({ phase }) => phase === "held").map((it) => [it.id, it]));
  const heldByPod = groupBy(
    digest.probe.filter((entry) => entry.type === "held"),
    ({ pod }) => pod,
  );

  return (stop) => {
    const hookEndMs = stop.hook === "exec" ? findHook(stop)?.endMs : undefined;
    const toldByMs = Math.min(
      (stop.closedAtMs ?? Infinity) + AFTER_CLOSE_MS,
      (signalledByMs(stop, settings, hookEndMs) ?? Infinity) + DELIVERY_MS,
    );
    const dueMs = stop.graceFromMs + signalMs;
    const held = (heldByPod.get(stop.pod) ?? []).flatMap((entry): Held | [] => {
      const request = requests.get(entry.id);
      return request && request.endMs >= stop.fromMs - DELETION_NEWS_MS ? { ...entry, request } : [];
    });

    const answered = held.filter(({ request }) => request.error === undefined && request.endMs >= stop.fromMs);
    // With one worker, the next request waits in the listener's queue while the server exits.
    const mayCount = held.filter(({ request, isSerial }, index) => request.error && !(isSerial && index > 0));
    const lost = mayCount.filter((it) => wasLost(it, stop, toldByMs));
    const isShown = [...stop.requests, ...answered.map(({ request }) => request)].some(
      ({ error, endMs }) => error === undefined && endMs >= toldByMs,
    );
    const atSignal = held.filter(({ request }) => request.endMs >= dueMs - DELETION_NEWS_MS);
    // One that was opened later met a server that was exiting already.
    const openedByMs = isExact ? dueMs + DELIVERY_MS / 2 : Infinity;
    const wasCut = atSignal.some(
      ({ kind, request }) => kind === "head" && request.error && request.startMs <= openedByMs,
    );
    return {
      seen: isShown ? "shown" : wasCut ? "head-cut" : atSignal.length > 0 ? "too-soon" : "not-held",
      counted: [...answered, ...lost].map(({ request }) => request),
      delayed: answered.filter(({ kind }) => kind !== "slow").map(({ request }) => request),
      blocked: held
        .filter(({ isSerial }) => isSerial)
        .map(({ request }) => ({ fromMs: request.startMs, toMs: Math.min(request.endMs, hookEndMs ?? dueMs) })),
    };
  };
}

/** Whether a request was lost in the queue behind one that we held, at a server that would else have answered it. */
export function wasBehindHold({ request: { startMs }, symptom, pod }: Failure, stops: Termination[]): boolean {
  const spans = stops.flatMap((stop) => ((pod?.uid ?? stop.pod) === stop.pod ? (stop.drain?.blocked ?? []) : []));
  return symptom === "dropped" && spans.some(({ fromMs, toMs }) => startMs >= fromMs && startMs <= toMs);
}

export function doubtsAboutHolding(queued: Failure[]): string[] {
  if (queued.length === 0) return [];
  return [
    `${counted(queued.length, "request")} reached a stopping pod while drainlab's held request took up its only worker, ` +
      "and so got no answer. Lengthen the hook by 2 s, or give the server a second worker.",
  ];
}
