/** All fixes of a trial share one hook and one grace period, so that they still work when applied together. */
import { largest } from "../../basics/tally.js";
import { stopsNode, type Step } from "../../model/disruptions.js";
import { sleepSecondsOf } from "../../model/hook-time.js";
import { isKill } from "../../model/kubernetes/exit.js";
import { isLasting } from "../../model/protocols.js";
import { dialectOf } from "../../model/streams.js";
import type { Failure } from "../causes/find-cause.js";
import { unloggedLagsMs } from "../causes/unlogged-lag.js";
import type { Measured } from "../facts/shutdown.js";
import { graceSecondsOf } from "../facts/termination.js";
import { isOutOfMemory, type Evidence } from "./evidence.js";
import { outlastedGrace } from "./grace.js";
import { missedSignal, showedNoSign } from "./missed-signal.js";

/** How long the advised handler goes on listening. A busy kept-alive connection is never idle for that long. */
export const LISTEN_SECONDS = 3;
export const SHORTEST_SLEEP_SECONDS = 5;
export const ROUTE_MARGIN_SECONDS = 2;
export const GRACE_MARGIN_SECONDS = 10;
const WELL_AFTER_MS = 1000;

interface Timing {
  /** How long the hook has to wait, if the present one is too short. */
  sleepSeconds: number | undefined;
  /** The grace period that the hook and the drain need, if the present one is too short. */
  graceSeconds: number | undefined;
}

// Under the other steps, nothing waits for a hook, or the routes stay whatever the hook does.
export const isOrderly = ({ step }: { step: Step }): boolean => !stopsNode(step) && step !== "force-delete";

/** Whether the sample app only calls its server's `close`, which is enough for gRPC's unary calls and for nothing else. */
export function onlyCloses({ app, settings, trial }: Evidence): boolean {
  const dialect = dialectOf(trial.traffic);
  return app === "node" && settings.onSignal === "close" && (dialect?.protocol !== "grpc" || isLasting(dialect));
}

/** This is known only for the sample app. */
export const lacksHandler = (evidence: Evidence): boolean =>
  onlyCloses(evidence) || (evidence.app === "node" && ["none", "exit"].includes(evidence.settings.onSignal));

export const hasBrokenHook = ({ terminations, settings }: Evidence): boolean =>
  terminations.some(
    (stop) =>
      stop.hookFailedAtMs !== undefined &&
      !outlastedGrace(stop, settings) &&
      !(stop.step === "force-delete" && sleepSecondsOf(settings) !== undefined),
  );

/** Whether the request came after kube-proxy last routed to the pod, and so followed an old conntrack entry. */
export function tookStaleRoute({ request, pod }: Failure, { shutdowns }: Evidence): boolean {
  const own = shutdowns.find((measured) => measured.pod === pod);
  const routedUntilMs = own && own.zeroMs + (own.shutdown.routeLagMs ?? Infinity);
  return request.startMs > (routedUntilMs ?? Infinity) + WELL_AFTER_MS;
}

const misroutedOf = ({ losses }: Evidence): Failure[] => losses.filter(({ cause }) => cause === "routed-after-close");

/** For how long new connections came to a pod that was stopping. */
export function routeLagMsOf(evidence: Evidence): number {
  const { shutdowns } = evidence;
  const measuredMs = shutdowns.flatMap(({ shutdown }) => shutdown.routeLagMs ?? []);
  const sinceStopMs = ({ request: { startMs } }: Failure): number =>
    startMs - (shutdowns.findLast(({ zeroMs }) => zeroMs <= startMs)?.zeroMs ?? startMs);
  const seenMs = measuredMs.length > 0 ? measuredMs : misroutedOf(evidence).map(sinceStopMs);
  const stopsAtMs = shutdowns.map(({ zeroMs }) => zeroMs);
  return largest([...seenMs, ...unloggedLagsMs(evidence.losses, evidence.trial, stopsAtMs)]);
}

function sleepNeeded(evidence: Evidence, hookSeconds: number, listenSeconds: number): number | undefined {
  // While no pod is ready, kube-proxy goes on using those that are stopping, and no hook can outlast that.
  const canHelp =
    evidence.terminations.every(isOrderly) && !evidence.losses.some(({ cause }) => cause === "no-ready-endpoint");
  const routedSeconds = canHelp ? Math.ceil(routeLagMsOf(evidence) / 1000) + ROUTE_MARGIN_SECONDS : 0;
  const seconds = Math.max(SHORTEST_SLEEP_SECONDS, routedSeconds);
  if (hasBrokenHook(evidence)) return seconds;
  if (!canHelp) return undefined;
  const misrouted = misroutedOf(evidence);
  const wasCut = evidence.losses.some(({ cause }) => cause === "killed" || cause === "cut-in-flight");
  if (misrouted.some((failure) => !wasCut || !tookStaleRoute(failure, evidence)))
    return Math.max(seconds, Math.ceil(sleepSecondsOf(evidence.settings) ?? 0) + ROUTE_MARGIN_SECONDS);
  // A server that listened until it was killed will close sooner once it is mended.
  return routedSeconds > hookSeconds + listenSeconds ? seconds : undefined;
}

/** How long the server will need from the signal to its exit, once the other fixes are applied. */
function drainSecondsOf(evidence: Evidence, hookSeconds: number, listenSeconds: number): number {
  const { terminations, shutdowns, losses, settings } = evidence;
  // A stream that lasts is to be ended, and not waited for.
  const requestLosses = losses.filter(({ request }) => request.phase !== "lasting");
  const cut = requestLosses.filter(({ cause }) => cause === "killed" || cause === "cut-in-flight");
  const wasHeld = losses.some(({ cause, request }) => cause === "killed" && request.phase === "lasting");
  const workMs = Math.max(
    largest(terminations.map(({ requests }) => largest(requests.map((request) => request.workMs)))),
    largest(cut.map(({ request }) => Math.max(request.workMs, request.endMs - request.startMs))),
  );
  function ownMs({ stop, shutdown }: Measured): number {
    const wasKilled = stop.exits?.some(isKill) ?? cut.some(({ cause }) => cause === "killed");
    if (missedSignal(stop) || showedNoSign(stop) || lacksHandler(evidence) || stop.exits?.some(isOutOfMemory)) return 0;
    if (!wasKilled) return shutdown.drainMs ?? 0;
    if (wasHeld && stop.closedAtMs !== undefined) return 0;
    // The server used all its time, and still had a request to finish.
    const graceMs = graceSecondsOf(stop, settings) * 1000;
    return shutdown.graceMs === graceMs ? graceMs - hookSeconds * 1000 + workMs : 0;
  }
  return Math.max(listenSeconds * 1000 + workMs, largest(shutdowns.map(ownMs))) / 1000;
}

export function timingOf(evidence: Evidence): Timing {
  const { app, settings, shutdowns, terminations } = evidence;
  const measuredSeconds = largest(shutdowns.map(({ shutdown }) => shutdown.preStopMs ?? 0)) / 1000;
  const presentGrace = largest(terminations.map((stop) => graceSecondsOf(stop, settings))) || settings.graceSeconds;
  const outlasted = terminations.some((stop) => outlastedGrace(stop, settings));
  const hookSeconds = hasBrokenHook(evidence)
    ? 0
    : (sleepSecondsOf(settings) ?? Math.max(measuredSeconds, outlasted ? presentGrace : 0));
  const keepsItsOwn = app === "node" && ["drain", "reject"].includes(settings.onSignal);
  const listenSeconds = keepsItsOwn ? settings.lameDuckSeconds : LISTEN_SECONDS;

  // Nothing is known of how the user's server stops if it never got its signal, so it may close at once.
  const mayCloseAtOnce = app === "user" && terminations.some(showedNoSign);
  const sleepSeconds = sleepNeeded(evidence, hookSeconds, mayCloseAtOnce ? 0 : listenSeconds);
  const waitSeconds = sleepSeconds === undefined ? hookSeconds : sleepSeconds + (keepsHook(evidence) ? hookSeconds : 0);
  const needed = Math.ceil(waitSeconds + drainSecondsOf(evidence, hookSeconds, listenSeconds)) + GRACE_MARGIN_SECONDS;
  return { sleepSeconds, graceSeconds: needed > presentGrace ? needed : undefined };
}

/** A working hook that does more than wait may be what stops the server, so the fix puts a wait before it. */
export const keepsHook = (evidence: Evidence): boolean =>
  evidence.settings.preStop !== null && sleepSecondsOf(evidence.settings) === undefined && !hasBrokenHook(evidence);
