import type { Pod, Pods } from "../pods.js";
import type { Request } from "../requests.js";
import type { RoundFacts } from "../round.js";
import type { Trial } from "../../scenario/trial.js";
import type { Symptom } from "./symptom.js";

/** A failed request, and a pod that it went to or may have gone to. */
export interface Case {
  request: Request;
  symptom: Symptom;
  isReused: boolean;
  pod: Pod;
  /** The record shows that it went to this pod. */
  isKnown: boolean;
  pods: Pods;
  trial: Trial;
  round: RoundFacts;
}

/** `fits` rests on a time that was recorded. `may` is possible, where the time that would settle it is missing. */
export type Match = "fits" | "may" | false;

export type Rule = (facts: Case) => Match;

/** How far apart two sources can put one moment, on a machine that is busy but not overloaded. */
export const TOLERANCE_MS = 500;

/** kube-proxy has followed a change of the endpoints by then. */
export const ROUTE_LAG_MS = 3000;

/**
 * Whether a request that was routed when it was sent can have gone to that pod, which counts as certain while its routes
 * stood. Later only a stale conntrack entry leads there, for `staleMs` more.
 */
export function couldReach({ isKnown, pod, request: { startMs } }: Case, staleMs: number): Match {
  if (isKnown) return "fits";
  const routedUntilMs = (pod.withdrawnAtMs ?? pod.stop?.withdrawnAtMs ?? Infinity) + ROUTE_LAG_MS;
  return startMs <= routedUntilMs ? "fits" : startMs <= routedUntilMs + staleMs && "may";
}

const ROUND_TRIP_MS = 100;

/** It failed as soon as it was sent, and so was not one that the server was working on. */
export function isQuick({ request: { startMs, endMs } }: Case): boolean {
  return endMs - startMs < ROUND_TRIP_MS;
}
