/** When requests are held at a pod. Times count from when it was seen to be stopping, and so can be negative. */
import type { Holding } from "../../../messages.js";

// The kubelet can hear of a deletion before we do.
const LEAD_MS = 1000;
// kube-proxy syncs once a second.
const ROUTES_GONE_MS = 1500;
/** This outlasts a signal that comes late on a busy node. */
export const HOLD_MS = 3000;
/** A server that closes its listener and exits a moment later does not drain. */
export const AFTER_CLOSE_MS = 500;
// Holding ends this long after the signal, so that a server or hook that waits for its last request can finish.
const AFTER_SLEEP_MS = 6000;
const AFTER_OTHER_HOOK_MS = 20_000;
// A server is left this long to exit, so that a held request never causes a SIGKILL.
const EXIT_MS = 2000;

interface HoldWindow {
  /** -Infinity where the signal can come before we hear of the stop, so that holding begins with the disruption. */
  fromMs: number;
  toMs: number;
}

export function windowOf({ signalMs, isExact, graceMs, routeLagMs, isSerial }: Holding): HoldWindow {
  const leadMs = signalMs < LEAD_MS ? -Infinity : signalMs - LEAD_MS;
  return {
    // Requests that queue behind a held one are lost when the server exits, which would be our doing.
    fromMs: isSerial ? Math.max(leadMs, routeLagMs + ROUTES_GONE_MS) : leadMs,
    toMs: Math.min(
      signalMs + (isExact ? AFTER_SLEEP_MS : AFTER_OTHER_HOOK_MS),
      Math.max(graceMs - EXIT_MS, signalMs + LEAD_MS),
    ),
  };
}

/** The steady streams have slow requests in flight for as long as they are routed to the pod. */
export function slowWindowOf(holding: Holding, workMs: number): HoldWindow {
  const fromMs = Math.max(0, holding.signalMs - Math.min(LEAD_MS, workMs / 3));
  const toMs = Math.min(windowOf(holding).toMs, holding.graceMs - EXIT_MS - workMs);
  // Sending the longest request just before the signal tests the grace period as well.
  return { fromMs, toMs: Math.max(toMs, fromMs + LEAD_MS / 4) };
}

/** When a request that was opened at `openedMs` is completed, unless the listener closes first. */
export function completionMsOf(holding: Holding, openedMs: number): number {
  return Math.min(Math.max(openedMs, holding.signalMs) + HOLD_MS, windowOf(holding).toMs);
}
