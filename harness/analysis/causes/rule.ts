import { sleepSecondsOf } from "../../model/hook-time.js";
import type { Symptom } from "../../model/paths.js";
import { usesGateway } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import { settingsUnder } from "../../model/versions.js";
import type { Request } from "../../record/requests.js";
import type { Pod, Pods } from "../facts/pods.js";
import type { RoundFacts } from "../facts/round.js";
import { allowedMsOf, type Termination } from "../facts/termination.js";
import { ROUND_TRIP_MS, ROUTE_LAG_MS, TOLERANCE_MS } from "../facts/tolerances.js";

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

/** conntrack keeps the entry of a connection that was reset for 10 s, and of one that was never answered for 120 s. */
export const RESET_ENTRY_MS = 10_000;
export const UNANSWERED_ENTRY_MS = 120_000;

/**
 * Whether a new connection can have gone to that pod. It fits while the pod's routes were in place. For `staleMs` after
 * that, it may have followed a stale conntrack entry.
 */
export function couldReach({ isKnown, pod, trial, request: { startMs, stream } }: Case, staleMs: number): Match {
  // The `ingress` path, which alone can have a lag injected, always names the pod.
  if (isKnown) return "fits";
  const routedUntilMs = (pod.withdrawnAtMs ?? pod.stop?.withdrawnAtMs ?? Infinity) + ROUTE_LAG_MS;
  if (startMs <= routedUntilMs) return "fits";
  // Nothing limits the lag of the user's own controller.
  return (usesGateway(trial.traffic.streams[stream]) || startMs <= routedUntilMs + staleMs) && "may";
}

/** The earliest that the app can have known that it was to stop. A hook that only sleeps tells it nothing. */
export function toldAtMs(stop: Termination, { trial, round }: Case): number {
  const settings = settingsUnder(trial, stop.step);
  // A patch may have replaced the hook.
  const sleepSeconds = trial.patches.length > 0 ? undefined : sleepSecondsOf(settings);
  if (sleepSeconds === undefined && (stop.hook !== undefined || settings.preStop)) return stop.fromMs;
  const sleptMs = stop.hookFailedAtMs === undefined ? (sleepSeconds ?? 0) * 1000 : 0;
  return stop.signalAtMs ?? stop.fromMs + Math.min(sleptMs, allowedMsOf(stop, settings, round.cluster) ?? 0);
}

// The API reports a container's exit with the kubelet's next status, and the endpoint goes only after that.
const CRASH_NEWS_MS = 5000;

/** Whether a container of that pod exited around the time of the request, before it was told to stop. */
export function crashedNear({ stop, endsAtMs }: Pod, { startMs, endMs }: Request): boolean {
  const isNear = (atMs: number): boolean => atMs >= startMs - CRASH_NEWS_MS && atMs <= endMs + CRASH_NEWS_MS;
  return endsAtMs.some((atMs) => atMs < (stop?.fromMs ?? Infinity) - TOLERANCE_MS && isNear(atMs));
}

export function endedAtClose({ request, pod }: Case): boolean {
  return Math.abs(request.endMs - (pod.stop?.closedAtMs ?? Infinity)) <= TOLERANCE_MS;
}

/** It failed as soon as it was sent, and so was not one that the server was working on. */
export function isQuick({ request: { startMs, endMs } }: Case): boolean {
  return endMs - startMs < ROUND_TRIP_MS;
}
