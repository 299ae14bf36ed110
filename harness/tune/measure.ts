/** What trials show of a workload's shutdown, and the numbers that follow from that. */
import { largest } from "../basics/tally.js";
import { isKill } from "../model/kubernetes/exit.js";
import type { Shutdown, TrialResult } from "../model/result.js";
import type { Lag } from "../model/trial.js";
import type { Setting, Start } from "./setting.js";

// kube-proxy syncs at most once a second, so a few shutdowns can all look quicker than the next one is.
const MIN_ROUTE_LAG_MS = 1000;
// Requests sample the route lag too short and the register lag too long, each by the time between two to one pod.
const REGISTER_NOISE_MS = 1500;
const MARGIN_SHARE = 0.2;
const MIN_MARGIN_SECONDS = 1;
// `lint` warns if less than this is left after a hook.
const MIN_GRACE_MARGIN_SECONDS = 3;
// A shorter request may have ended after the signal was due but before it came.
const SURELY_IN_FLIGHT_MS = 1000;
const AMPLE_SECONDS = 30;

export interface Goal {
  start: Start;
  lag: Lag | undefined;
  longestRequestSeconds: number | undefined;
}

/** A trial, and how long its hook waited. */
export interface Tried {
  trial: TrialResult;
  waitSeconds: number;
}

/** The worst value of each over all shutdowns. All but the lag count from the end of the hook's wait. */
export interface Measures {
  /** From a pod's deletion until its routes have gone. */
  routeLagMs: number;
  /** How much longer than that a gateway took to use a new pod in a rollout, if that is more than noise. */
  registerLagMs?: number;
  /** The time until a pod exited by itself. Null if SIGKILL ended every pod. */
  drainMs: number | null;
  listensForMs: { least: number; most: number };
}

export function measuresOf(tried: Tried[], { lag }: Goal): Measures {
  const all = tried.flatMap(({ trial }) => trial.shutdowns);
  const afterWait = (timeOf: (shutdown: Shutdown) => number | null): number[] =>
    tried.flatMap(({ trial, waitSeconds }) =>
      trial.shutdowns.flatMap((shutdown) => timeOf(shutdown) ?? []).map((ms) => Math.max(0, ms - waitSeconds * 1000)),
    );
  const ownExit = ({ exitCode, exitMs }: Shutdown): number | null =>
    exitCode === null || isKill({ code: exitCode }) ? null : exitMs;
  const drains = afterWait(ownExit);
  const closings = afterWait((shutdown) => shutdown.listenerClosedMs ?? ownExit(shutdown));
  // The last request to a pod comes a little before its route goes, and not every cluster shows it.
  const withdrawnMs = largest(all.map(({ endpointWithdrawnMs }) => endpointWithdrawnMs ?? 0));
  const gateways = tried.flatMap(({ trial }) => (trial.disruption === "rollout" && trial.gateway) || []);
  const registerLagMs =
    largest(gateways.map((it) => it.registerLagMs ?? 0)) - largest(gateways.map((it) => it.routeLagMs ?? 0));
  return {
    ...(registerLagMs > REGISTER_NOISE_MS && { registerLagMs }),
    routeLagMs: largest([
      withdrawnMs + (lag?.routeSeconds ?? 0) * 1000,
      ...all.map(({ routeLagMs }) => routeLagMs ?? 0),
      ...tried.map(({ trial }) => (trial.gateway?.routeLagMs ? withdrawnMs + trial.gateway.routeLagMs : 0)),
    ]),
    drainMs: drains.length > 0 ? largest(drains) : null,
    listensForMs: { least: closings.length > 0 ? Math.min(...closings) : 0, most: largest(closings) },
  };
}

const marginOver = (seconds: number, least = MIN_MARGIN_SECONDS): number =>
  Math.max(least, Math.ceil(seconds * MARGIN_SHARE));

const lagSecondsOf = ({ routeLagMs }: Measures): number => Math.ceil(Math.max(MIN_ROUTE_LAG_MS, routeLagMs) / 1000);

/** The part of the route lag that a hook must cover, since the server has stopped listening. It can be negative. */
const uncoveredSecondsOf = (measures: Measures): number =>
  lagSecondsOf(measures) - Math.floor(measures.listensForMs.least / 1000);

/** Shortest first. The longer waits are for a server that listens without serving, or exits with requests open. */
export function waitsToTry(measures: Measures, { start, longestRequestSeconds = 0 }: Goal): number[] {
  if (!start.canWait) return [0];
  const lagSeconds = lagSecondsOf(measures);
  const beyond = [0, 2, Math.max(6, Math.ceil(longestRequestSeconds) + 1)].map((seconds) => lagSeconds + seconds);
  return [...new Set([Math.max(0, uncoveredSecondsOf(measures)), ...beyond])];
}

/** The margin added to the shortest wait that lost nothing. A server that listens for long enough needs none. */
export function waitMarginOf(shortestSeconds: number, measures: Measures, { start }: Goal): number {
  const margin = start.canWait ? marginOver(lagSecondsOf(measures)) : 0;
  return shortestSeconds > 0 ? margin : Math.max(0, margin + Math.min(0, uncoveredSecondsOf(measures)));
}

/** How much of its hook a server keeps. Unless it was seen to finish a request, its longest may rely on the hook. */
export function keptWaitOf({ proof }: TrialResult, measures: Measures, { start, longestRequestSeconds }: Goal): number {
  if (longestRequestSeconds === undefined || (proof?.longestRequestMs ?? 0) >= SURELY_IN_FLIGHT_MS) return 0;
  const neededSeconds = lagSecondsOf(measures) + longestRequestSeconds + MIN_MARGIN_SECONDS;
  return Math.ceil(Math.min(start.preStopSeconds, neededSeconds));
}

/** What the server needs after the wait, and the margin on top of that. */
export function drainBudgetOf(
  { drainMs, listensForMs }: Measures,
  { longestRequestSeconds }: Goal,
): { seconds: number; marginSeconds: number } {
  const forLongestMs = longestRequestSeconds === undefined ? 0 : listensForMs.most + longestRequestSeconds * 1000;
  const seconds = Math.ceil(Math.max(drainMs ?? 0, forLongestMs) / 1000);
  return { seconds, marginSeconds: marginOver(seconds, MIN_GRACE_MARGIN_SECONDS) };
}

/** Without `--longest-request`, the grace period grows with the hook, so that requests keep the time they had. */
export function settingFor(preStopSeconds: number, measures: Measures, goal: Goal): Setting {
  const { start, lag, longestRequestSeconds } = goal;
  const { seconds, marginSeconds } = drainBudgetOf(measures, goal);
  const addedSeconds = Math.max(0, Math.ceil(preStopSeconds - start.preStopSeconds));
  const floor = longestRequestSeconds === undefined ? start.graceSeconds + addedSeconds : 0;
  const registerSeconds = Math.ceil(Math.max(lag?.registerSeconds ?? 0, (measures.registerLagMs ?? 0) / 1000));
  return {
    preStopSeconds,
    graceSeconds: Math.max(floor, preStopSeconds + seconds + marginSeconds),
    ...(registerSeconds > 0 && {
      minReadySeconds: Math.max(start.minReadySeconds ?? 0, registerSeconds + marginOver(registerSeconds)),
    }),
  };
}

/** A grace period that is long enough to tell a server that drains slowly from one that never exits. */
export function ampleGraceOf({ start, longestRequestSeconds = 0 }: Goal): number {
  return Math.ceil(Math.max(start.graceSeconds, start.preStopSeconds) + longestRequestSeconds + AMPLE_SECONDS);
}
