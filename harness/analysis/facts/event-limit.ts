import type { Digest } from "../digest/digest.js";
import type { RoundFacts } from "./round.js";

/** The kubelet sends this many events about a pod, and then one for each `REFILL_MS`. It drops the rest without a word. */
export const EVENT_LIMIT = 25;
const REFILL_MS = 300_000;

// The scheduler has a limit of its own.
const OF_SCHEDULER = ["Scheduled", "FailedScheduling"];

/** Whether the kubelet can have had no event left for that pod at some time from `fromMs` to `toMs`. */
export function mayHaveDroppedEvents(
  { kubernetes }: Digest,
  round: RoundFacts,
  pod: string,
  { fromMs, toMs }: { fromMs: number; toMs: number },
): boolean {
  const sent = kubernetes.flatMap((entry) => {
    if (entry.type !== "event" && entry.type !== "earlier-event") return [];
    if (entry.object !== pod || OF_SCHEDULER.includes(entry.reason)) return [];
    const atMs = round.clusterTimeOf(entry);
    // Only the last time of a series is known, and all of it at that time is the worst case.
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
