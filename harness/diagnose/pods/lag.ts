import type { RouteLag } from "../../model/incident.js";
import { duration } from "../../text/quantities.js";
import { totalOf } from "../tally/cells.js";
import { MISSED } from "./lives.js";
import type { Pod } from "./pods.js";

/** A lag counts as measured if the traffic and the events leave no more doubt than this. */
const MOST_DOUBT_MS = 1000;

const secondsOf = (ms: number): number => Math.max(0, Math.round(ms / 100) / 10);

/** Two times with whole seconds can be a second nearer than they seem. The count of its late requests shows how near. */
function spanSince(closedAtMs: number, { faults, lastMs, lastTakenMs, gapMs }: Pod, errorMs: number): number {
  const seemingMs = lastMs - closedAtMs;
  const late = totalOf(
    faults.filter(({ firstStartMs }) => firstStartMs >= Math.max(closedAtMs - errorMs, lastTakenMs - errorMs)),
  );
  return Math.max(seemingMs - 2 * errorMs, late > 1 ? Math.min(seemingMs, (late - 1) * gapMs) : 0);
}

/** How long requests still came to a pod. `closedAtMs` is the first sign in the log that it was stopping. */
export function routeLagOf(pod: Pod, closedAtMs: number | undefined, errorMs: number): RouteLag | null {
  const { deleted, lastMs, gapMs, missedAfter } = pod;
  if (!pod.stopped) return null;
  if (!deleted) {
    const leastMs = closedAtMs === undefined ? 0 : spanSince(closedAtMs, pod, errorMs);
    const why = "It counts from the pod's first failure, since its deletion is not known.";
    return secondsOf(leastMs) > 0 ? { seconds: secondsOf(leastMs), is: "lower-bound", why } : null;
  }
  const [earliest, latest] = deleted;
  const seconds = secondsOf(lastMs - latest.atMs);
  const atLeast = (why: string): RouteLag => ({ seconds, is: "lower-bound", why });
  if (missedAfter < MISSED.afterFaults)
    return atLeast("The log ends too soon to show that this was the pod's last request.");
  if (latest.atMs - earliest.atMs > MOST_DOUBT_MS)
    return atLeast("The address can have been that of several deleted pods.");
  if (gapMs === Infinity) return atLeast("The pod had only one request.");
  // The last gap between two requests can be twice the usual one.
  if (2 * gapMs + Math.min(errorMs, latest.errorMs) > MOST_DOUBT_MS)
    return atLeast(`The pod had only one request every ${duration(gapMs)}.`);
  return { seconds, is: "measured" };
}
