/** Some requests of a stream are slow ones, so that some are certainly in flight whenever a pod dies. */
import { pathOf } from "../../model/paths.js";
import { isLasting } from "../../model/protocols.js";
import { isSteady } from "../../model/streams.js";
import type { FlowSpec, UserRequest } from "../messages.js";
import type { Work } from "./protocols/client.js";

const QUICK_MS = 100;
// With these, a pod always has three slow requests. One has more to go than the 2 s that the kubelet always leaves.
export const SLOW_REQUEST_MS = 4000;
const SLOW_EVERY_MS = 1350;
const SLOW_IN_FLIGHT = 3;
/** By this time into the baseline, a sample's pods have all three. */
export const SLOW_IN_FLIGHT_SECONDS = 3;

const SMALL_BODY = Buffer.from("{}");
// This is more than Node reads ahead. A process that dies with unread data resets the connection instead of closing it.
const LARGE_BODY = Buffer.alloc(256 * 1024, " ");

/** What the requests of one stream ask for. The items of each list are used in turn. */
interface RequestMix {
  quick: Work[];
  slow: Work[];
  /** How often each pod is to get a slow request. */
  slowEveryMs: number;
  /** After this many quick requests, one turn is skipped. */
  skipEvery: number;
}

/** Pods are taken in turn too, so with no skipped turn a pod could get the same request every time. */
function skipEveryOf(requests: number, replicas: number): number {
  let count = requests;
  while (count % replicas > 0) count += requests;
  return count;
}

export function workOf({ workMs, ...user }: UserRequest): Work {
  const { body, message } = user;
  if (message !== undefined) return { workMs, body: Buffer.from(message, "base64"), user };
  return { workMs, body: body === undefined ? undefined : Buffer.from(body), user };
}

export function mixOf(spec: FlowSpec, index: number): RequestMix {
  const { streams, holds, requests, rate, replicas, slowRequestSeconds } = spec;
  const path = pathOf(streams[index]);
  if (!requests) {
    const workMs = Math.round((slowRequestSeconds ?? SLOW_REQUEST_MS / 1000) * 1000);
    // A proxy turns both a reset and a close into a 502, so a large body would show nothing more there.
    const bodies = path?.proxy === "none" && !spec.dialect?.protocol ? [LARGE_BODY, SMALL_BODY] : [SMALL_BODY];
    return {
      quick: [{ workMs: QUICK_MS, body: SMALL_BODY }],
      slow: holds && !isLasting(spec.dialect) ? bodies.map((body) => ({ workMs, body })) : [],
      slowEveryMs: SLOW_EVERY_MS * Math.max(1, workMs / SLOW_REQUEST_MS),
      skipEvery: 1,
    };
  }
  // Slow requests on every stream could take up all of a server's workers. One stream of each kind shows as much.
  const fresh = streams.findLastIndex(
    (it) => isSteady(it) && it.connection === "fresh" && pathOf(it)?.sentFrom === "probe",
  );
  const keptAlive = streams.findIndex((it) => it.connection === "keep-alive");
  const slow = requests.filter((it) => it.slow && (path?.sentFrom === "host" || [fresh, keptAlive].includes(index)));
  const meanMs = slow.reduce((sum, { workMs }) => sum + workMs / slow.length, 0);
  const quick = requests.filter((it) => !it.slow).map(workOf);
  return {
    quick,
    slow: slow.map(workOf),
    // At most half of the requests are slow.
    slowEveryMs: Math.max(meanMs / SLOW_IN_FLIGHT, (2000 * replicas) / rate),
    skipEvery: skipEveryOf(quick.length, replicas),
  };
}

export interface WorkPicker {
  isSlowDue(pod: string, nowMs: number): boolean;
  /** The work of the next request to `pod`. A pod that is not known yet gets a quick one. */
  next(pod: string | undefined, nowMs: number): Work;
}

export function createWorkPicker(
  { quick, slow, slowEveryMs, skipEvery }: RequestMix,
  maySendSlow: () => boolean,
): WorkPicker {
  const lastSlow = new Map<string, { atMs: number; turn: number }>();
  let quickCount = 0;
  function nextQuick(): Work {
    const count = quickCount++;
    return quick[(count + Math.floor(count / skipEvery)) % quick.length] as Work;
  }
  const isSlowDue = (pod: string, nowMs: number): boolean =>
    slow.length > 0 && maySendSlow() && nowMs - (lastSlow.get(pod)?.atMs ?? -Infinity) >= slowEveryMs;
  return {
    isSlowDue,
    next(pod, nowMs) {
      if (pod === undefined || !isSlowDue(pod, nowMs)) return nextQuick();
      const turn = (lastSlow.get(pod)?.turn ?? -1) + 1;
      lastSlow.set(pod, { atMs: nowMs, turn });
      return slow[turn % slow.length] as Work;
    },
  };
}
