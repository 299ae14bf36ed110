/** Works out which pods a load balancer sends to when it follows the endpoints late. */
import type { Lag } from "../model/trial.js";

/** The ready addresses from a time on, in whole milliseconds. */
export interface ReadySet {
  atMs: number;
  addresses: string[];
}

export const NO_LAG: Lag = { routeSeconds: 0, registerSeconds: 0 };

/** How long after a change the balancer drops a pod, and takes up a new one. */
export function delaysOf({ routeSeconds, registerSeconds }: Lag): { dropMs: number; takeUpMs: number } {
  const dropMs = Math.round(routeSeconds * 1000);
  return { dropMs, takeUpMs: dropMs + Math.round(registerSeconds * 1000) };
}

/** Those that were ready a route lag ago, and for the register lag before that. The first set has no start time. */
export function addressesInUse(history: ReadySet[], lag: Lag, nowMs: number): string[] {
  const { dropMs, takeUpMs } = delaysOf(lag);
  const indexAt = (atMs: number): number => history.findLastIndex((set, index) => index === 0 || set.atMs <= atMs);
  const sets = history.slice(indexAt(nowMs - takeUpMs), indexAt(nowMs - dropMs) + 1);
  return (sets.at(-1)?.addresses ?? []).filter((address) => sets.every(({ addresses }) => addresses.includes(address)));
}
