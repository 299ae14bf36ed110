import { isSteady } from "../../model/streams.js";
import type { FlowSpec, UserRequest } from "../messages.js";
import type { Request } from "./protocols/http1.js";

const SHORT_MS = 100;
// At any moment a pod then has three held requests, one of them with more than the 2 s to go that the kubelet always leaves.
export const HOLD_MS = 4000;
const HOLD_EVERY_MS = 1350;
const SLOW_IN_FLIGHT = 3;

const SMALL_BODY = Buffer.from("{}");
// More than Node reads ahead. A process that dies with data unread resets the connection, where it would otherwise close it.
const LARGE_BODY = Buffer.alloc(256 * 1024, " ");

export type Work = Omit<Request, "id">;

/** What the requests of one stream ask for. Each list is taken in turn. */
export interface Menu {
  quick: Work[];
  held: Work[];
  /** How often each pod is to get a held one. */
  everyMs: number;
}

export function sampleMenu(options: { holds: boolean; largeBodies: boolean; holdMs?: number }): Menu {
  const { holdMs = HOLD_MS } = options;
  const bodies = options.largeBodies ? [LARGE_BODY, SMALL_BODY] : [SMALL_BODY];
  return {
    quick: [{ workMs: SHORT_MS, body: SMALL_BODY }],
    held: options.holds ? bodies.map((body) => ({ workMs: holdMs, body })) : [],
    everyMs: HOLD_EVERY_MS * Math.max(1, holdMs / HOLD_MS),
  };
}

export function workOf({ workMs, ...user }: UserRequest): Work {
  return { workMs, body: user.body === undefined ? undefined : Buffer.from(user.body), user };
}

export function menuOf(spec: FlowSpec, index: number): Menu {
  const { streams, holds, requests, rate, replicas, slowRequestSeconds } = spec;
  const holdMs = slowRequestSeconds && Math.round(slowRequestSeconds * 1000);
  const via = streams[index]?.via;
  // Through nginx, a reset and a close are the same 502.
  if (!requests) return sampleMenu({ holds, holdMs, largeBodies: via === "service" });
  // Slow requests on every stream could take up all of a server's workers. One of each kind shows the same.
  const fresh = streams.findLastIndex((it) => isSteady(it) && it.connection === "fresh" && it.via !== "url");
  const keptAlive = streams.findIndex((it) => it.connection === "keep-alive");
  const held = requests.filter(({ slow }) => slow && (via === "url" || [fresh, keptAlive].includes(index)));
  const meanMs = held.reduce((sum, { workMs }) => sum + workMs / held.length, 0);
  return {
    quick: requests.filter(({ slow }) => !slow).map(workOf),
    held: held.map(workOf),
    // Half of the requests at most.
    everyMs: Math.max(meanMs / SLOW_IN_FLIGHT, (2000 * replicas) / rate),
  };
}

/** Decides which requests of a stream are held open, so that some are certainly in flight whenever a pod dies. */
export interface Holds {
  isDue(pod: string, nowMs: number): boolean;
  /** The work of the next request to `pod`, or to one that is not known yet. */
  next(pod: string | undefined, nowMs: number): Work;
}

export function createHolds({ quick, held, everyMs }: Menu, mayHold = (): boolean => true): Holds {
  const last = new Map<string, { atMs: number; turn: number }>();
  let quickTurn = 0;
  const isDue = (pod: string, nowMs: number): boolean =>
    held.length > 0 && mayHold() && nowMs - (last.get(pod)?.atMs ?? -Infinity) >= everyMs;
  return {
    isDue,
    next(pod, nowMs) {
      if (pod === undefined || !isDue(pod, nowMs)) return quick[quickTurn++ % quick.length] as Work;
      const turn = (last.get(pod)?.turn ?? -1) + 1;
      last.set(pod, { atMs: nowMs, turn });
      return held[turn % held.length] as Work;
    },
  };
}
