/** Whether a pod's connections were cut by its own exit, or by SIGKILL. */
import { isKill, SHORTEST_GRACE_MS } from "../../model/kubernetes/exit.js";
import type { Pod } from "../pods/pods.js";
import type { Service } from "../service.js";
import { REASONS, type Reason } from "./reasons.js";

const CLOCK_SKEW_MS = 100;
/** How long after their due times SIGTERM has had its effect, and SIGKILL. */
const LATE_MS = { signal: 600, kill: 3000 };

/** The times after a pod's deletion at which its signals are due. */
export function dueTimesOf(
  { pod }: Pod,
  { deployed, known }: Service,
): { signalMs: number; killMs?: [number, number] } {
  const graceSeconds = (pod ?? known.find((it) => it.deleted))?.graceSeconds ?? deployed?.graceSeconds;
  const hookSeconds = pod?.hookFailed ? 0 : (deployed?.hookSeconds ?? 0);
  const delaySeconds = pod?.hookFailed ? 0 : (deployed?.delaySeconds ?? 0);
  if (graceSeconds === undefined) return { signalMs: 0 };
  const graceMs = graceSeconds * 1000;
  const killMs = Math.max(graceMs, Math.min(hookSeconds * 1000, graceMs) + SHORTEST_GRACE_MS);
  return { signalMs: Math.min(delaySeconds * 1000, graceMs), killMs: [killMs, graceMs + SHORTEST_GRACE_MS] };
}

export function reasonForCut(pod: Pod, cutAtMs: number, service: Service): Reason {
  const { errorMs } = service;
  const exits = (pod.pod?.exits ?? []).filter(
    (exit) => Math.abs(exit.atMs - cutAtMs) <= exit.errorMs + errorMs + LATE_MS.signal,
  );
  if (exits.length > 0 && exits.every(isKill)) return REASONS.killed;
  if (exits.length > 0 && !exits.some(isKill)) return REASONS.cut;

  const { signalMs, killMs } = dueTimesOf(pod, service);
  if (!pod.deleted) {
    // It was deleted at about its last request, or before.
    const leastMs = cutAtMs - pod.lastMs - 2 * errorMs - pod.gapMs;
    return killMs && leastMs >= killMs[0] ? REASONS.killed : REASONS.cutOrKilled;
  }
  const [earliest, latest] = pod.deleted;
  const leastMs = cutAtMs - latest.atMs - latest.errorMs - errorMs;
  const mostMs = cutAtMs - earliest.atMs + earliest.errorMs + errorMs + CLOCK_SKEW_MS;
  if (mostMs < (killMs?.[0] ?? SHORTEST_GRACE_MS)) return REASONS.cut;
  // A cut that is later than any SIGKILL shows that the manifests are not those that ran.
  if (!killMs || leastMs > killMs[1] + LATE_MS.kill) return REASONS.cutOrKilled;
  const isAtDeadline = mostMs - (latest.atMs - earliest.atMs) >= killMs[0];
  return isAtDeadline && leastMs > signalMs + LATE_MS.signal ? REASONS.killed : REASONS.cutOrKilled;
}
