/** Which failed calls say that the API server is away for now, and how long to wait for it. */
import { ApiException } from "@kubernetes/client-node";
import { ApiUnreachable, describeApiError } from "./api-errors.js";

/** How long an outage is ridden out. */
export const OUTAGE_SECONDS = 60;
// A server that has just started refuses everyone until it has read the roles, and reaches no node yet.
const WAKING_MS = 15_000;
const [FIRST_PAUSE_MS, LONGEST_PAUSE_MS] = [200, 1000];

/** On `Date.now()`. */
export interface Outage {
  fromMs: number;
  toMs: number;
}

/** Shared by all clients of one cluster. The latest comes last. */
export type Outages = Outage[];

export const isWaking = (outages: Outages): boolean => Date.now() - (outages.at(-1)?.toMs ?? 0) < WAKING_MS;

/** Notes that a call which began at `fromMs` has just found the server away. Returns whether that is news. */
export function noteOutage(outages: Outages, fromMs: number): boolean {
  const last = outages.at(-1);
  const goesOn = last !== undefined && fromMs - last.toMs < WAKING_MS;
  if (goesOn) last.toMs = Date.now();
  else outages.push({ fromMs, toMs: Date.now() });
  return !goesOn;
}

/** `away`: the request was not carried out. `unsure`: it may have been. `busy`: it was turned away by a server that works. */
export type Setback = "away" | "unsure" | "busy";

/** Undefined for an answer that stands. */
export function setbackOf(error: unknown, outages: Outages): Setback | undefined {
  if (error instanceof ApiUnreachable)
    return ({ unsent: "away", cut: "unsure", lasting: undefined } as const)[error.how];
  if (!(error instanceof ApiException)) return undefined;
  const reason = describeApiError(error) ?? "";
  // Its refusal of an eviction is a 429 too, and is evidence.
  if (/disruption ?budget/i.test(reason)) return undefined;
  if (error.code === 429) return "busy";
  if (error.code === 401 || error.code === 403) return isWaking(outages) ? "busy" : undefined;
  if ([502, 503, 504].includes(error.code)) return "unsure";
  const isOfStorage = error.code === 500 && /etcd|rpc error|storage is \(re\)initializing/i.test(reason);
  return isOfStorage || (error.code >= 500 && retryAfterMs(error) !== undefined) ? "unsure" : undefined;
}

function retryAfterMs(error: unknown): number | undefined {
  const { "retry-after": value = "", date = "" } = error instanceof ApiException ? error.headers : {};
  // A time is on the server's clock.
  const ms = /^\d+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - (Date.parse(date) || Date.now());
  return Number.isNaN(ms) ? undefined : ms;
}

/** Before the next try, after this many that failed. Never less than the server has asked for. */
export function pauseMs(error: unknown, failures: number): number {
  return Math.max(retryAfterMs(error) ?? 0, Math.min(FIRST_PAUSE_MS * 2 ** (failures - 1), LONGEST_PAUSE_MS));
}
