import type { Digest } from "../digest/digest.js";
import type { Span } from "./overload.js";
import type { RoundFacts } from "./round.js";

/** The kubelet sends this many events about a pod, and then one every `REFILL_MS`. It silently drops the rest. */
export const EVENT_LIMIT = 25;
const REFILL_MS = 300_000;

// The scheduler has a limit of its own.
const OF_SCHEDULER = ["Scheduled", "FailedScheduling"];

/** Whether the kubelet may have reached its limit for that pod at some time in `span`. */
export function mayHaveDroppedEvents({ kubernetes }: Digest, round: RoundFacts, pod: string, span: Span): boolean {
  const { fromMs, toMs } = span;
  const sent = kubernetes.flatMap((entry) => {
    if (entry.type !== "event" && entry.type !== "earlier-event") return [];
    if (entry.object !== pod || OF_SCHEDULER.includes(entry.reason)) return [];
    const atMs = round.clusterTimeOf(entry);
    // Only the last time of a series is known. The worst case is that all its events came then.
    return entry.type === "event" ? { atMs, count: 1 } : { atMs: atMs - entry.ageMs, count: entry.count };
  });
  const steps = [...sent.filter(({ atMs }) => atMs <= toMs), { atMs: fromMs, count: 0 }];

  let [used, lastMs] = [0, -Infinity];
  for (const { atMs, count } of steps.sort((a, b) => a.atMs - b.atMs)) {
    used = Math.min(EVENT_LIMIT, Math.max(0, used - (atMs - lastMs) / REFILL_MS) + count);
    lastMs = atMs;
    if (atMs >= fromMs && used > EVENT_LIMIT - 1) return true;
  }
  return false;
}
