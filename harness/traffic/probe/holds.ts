import type { Request } from "./send.js";

const SHORT_MS = 100;
// At any moment a pod then has three held requests, one of them with more than the 2 s to go that the kubelet always leaves.
const HOLD_MS = 4000;
const HOLD_EVERY_MS = 1350;

const SMALL_BODY = Buffer.from("{}");
// More than Node reads ahead. A process that dies with data unread resets the connection, where it would otherwise close it.
const LARGE_BODY = Buffer.alloc(256 * 1024, " ");

export type Work = Omit<Request, "id">;

export const SHORT_WORK: Work = { workMs: SHORT_MS, body: SMALL_BODY };

/** Decides which requests of a stream are held open, so that some are certainly in flight whenever a pod dies. */
export interface Holds {
  isDue(pod: string, nowMs: number): boolean;
  /** The work of the next request to `pod`. */
  next(pod: string, nowMs: number): Work;
}

export function createHolds(options: { enabled: boolean; largeBodies: boolean }): Holds {
  const last = new Map<string, { atMs: number; large: boolean }>();
  const isDue = (pod: string, nowMs: number): boolean =>
    options.enabled && nowMs - (last.get(pod)?.atMs ?? -Infinity) >= HOLD_EVERY_MS;
  return {
    isDue,
    next(pod, nowMs) {
      if (!isDue(pod, nowMs)) return SHORT_WORK;
      const large = options.largeBodies && !last.get(pod)?.large;
      last.set(pod, { atMs: nowMs, large });
      return { workMs: HOLD_MS, body: large ? LARGE_BODY : SMALL_BODY };
    },
  };
}
