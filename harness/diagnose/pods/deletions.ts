import type { KnownPod, Moment } from "../objects/known-pods.js";
import type { Counter } from "../tally/counter.js";

/** In order of time. */
export const deletionsOf = (known: KnownPod[]): Moment[] =>
  known.flatMap(({ deleted }) => deleted ?? []).sort((a, b) => a.atMs - b.atMs);

/** Those that the service had requests before, and still had requests `afterMs` after. */
export const deletionsInLog = (known: KnownPod[], ofService: Counter, afterMs = 0): Moment[] =>
  deletionsOf(known).filter(({ atMs }) => ofService(-Infinity, atMs) > 0 && ofService(atMs + afterMs, Infinity) > 0);
