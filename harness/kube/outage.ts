/** Decides which failed calls are worth retrying, and how long to wait before the next try. */
import { ApiException } from "@kubernetes/client-node";
import { ApiUnreachable, describeApiError } from "./api-errors.js";

/** How long calls are retried during an outage. */
export const OUTAGE_SECONDS = 60;
// A server that has just started refuses everyone until it has read the roles, and reaches no node yet.
const WAKING_MS = 15_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [200, 1000];

/** The times are from `Date.now()`. */
export interface Outage {
  fromMs: number;
  toMs: number;
}

export const hasJustReturned = (outages: Outage[]): boolean => Date.now() - (outages.at(-1)?.toMs ?? 0) < WAKING_MS;

/** Notes that a call which began at `fromMs` has just found the server down. Returns whether the outage is new. */
export function noteOutage(outages: Outage[], fromMs: number): boolean {
  const last = outages.at(-1);
  const goesOn = last !== undefined && fromMs - last.toMs < WAKING_MS;
  if (goesOn) last.toMs = Date.now();
  else outages.push({ fromMs, toMs: Date.now() });
  return !goesOn;
}

/**
 * Says how an error that may pass came about, or undefined for one that a retry would not change.
 * `unsent`: the server never got the request. `unsure`: it may have carried it out. `busy`: it works, and refused it.
 */
export function transientKindOf(error: unknown, outages: Outage[]): "unsent" | "unsure" | "busy" | undefined {
  if (error instanceof ApiUnreachable) return error.how;
  if (!(error instanceof ApiException)) return undefined;
  const reason = describeApiError(error) ?? "";
  // A budget's refusal of an eviction is a 429 too, but it is evidence for the trial.
  if (/disruption ?budget/i.test(reason)) return undefined;
  if (error.code === 429) return "busy";
  if (error.code === 401 || error.code === 403) return hasJustReturned(outages) ? "busy" : undefined;
  if ([502, 503, 504].includes(error.code)) return "unsure";
  const isOfStorage = error.code === 500 && /etcd|rpc error|storage is \(re\)initializing/i.test(reason);
  return isOfStorage || (error.code >= 500 && retryAfterMs(error) !== undefined) ? "unsure" : undefined;
}

function retryAfterMs(error: unknown): number | undefined {
  const { "retry-after": value = "", date = "" } = error instanceof ApiException ? error.headers : {};
  // The header can also be a date, which is by the server's clock.
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - (Date.parse(date) || Date.now());
  return Number.isNaN(ms) ? undefined : ms;
}

/** The pause before the next try, after this many failures. It is never less than the server has asked for. */
export function pauseMs(error: unknown, failures: number): number {
  return Math.max(retryAfterMs(error) ?? 0, Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS));
}
