import { stopsNode } from "../../model/disruptions.js";
import { isKill } from "../../model/kubernetes/exit.js";
import type { Shutdown } from "../../model/result.js";
import { hasGatewayLog, routesEachRequest } from "../../model/streams.js";
import type { Settings, Trial } from "../../model/trial.js";
import { settingsUnder } from "../../model/versions.js";
import type { Digest } from "../digest/digest.js";
import { hookRunOf } from "./hook-run.js";
import type { Pod, Pods } from "./pods.js";
import type { RoundFacts } from "./round.js";
import { allowedMsOf, exitTimesOf, type Termination } from "./termination.js";
import { DELETION_NEWS_MS } from "./tolerances.js";

/** A pod's shutdown. Its times count from `zeroMs`, which is by the cluster's clock. */
export interface Measured {
  pod: Pod;
  stop: Termination;
  zeroMs: number;
  shutdown: Shutdown;
}

interface Hook {
  startMs: number | undefined;
  endMs: number | undefined;
  isExact: boolean;
}

export function shutdownsOf(trial: Trial, digest: Digest, pods: Pods, round: RoundFacts): Measured[] {
  const { app, traffic } = trial;
  const lastConnections = new Map<Pod | undefined, number>();
  const connect = (pod: Pod | undefined, atMs: number): unknown =>
    lastConnections.set(pod, Math.max(atMs, lastConnections.get(pod) ?? 0));
  for (const { address, atMs } of digest.connections) connect(pods.at(address, atMs), atMs);
  // Without conntrack or a gateway, only the `ingress` path names the user's pods, and its only real lag is an injected one.
  const cannotMeasureLag = app === "user" && digest.connections.length === 0 && !traffic.lag?.routeSeconds;
  const showsLag = traffic.streams.map((it) => routesEachRequest(it) && (!cannotMeasureLag || hasGatewayLog(it)));
  for (const request of digest.requests) {
    if (showsLag[request.stream]) connect(pods.of(request), request.startMs);
  }

  const measured = pods.all.flatMap((pod) => {
    const { stop } = pod;
    if (!stop) return [];
    const settings = settingsUnder(trial, stop.step);
    const hook = hookOf(stop, settings, hookRunOf(digest, stop));
    return measure(pod, stop, hook, lastConnections.get(pod), allowedMsOf(stop, settings, round.cluster));
  });
  return measured.sort((a, b) => a.zeroMs - b.zeroMs);
}

function hookOf(stop: Termination, { preStop }: Settings, run: Omit<Hook, "isExact"> | undefined): Hook | undefined {
  const kind = stop.hook ?? Object.keys(preStop ?? {})[0];
  if (kind === undefined || stop.step === "power-cut") return undefined;
  if (kind === "exec" && run) return { ...run, isExact: true };
  // The kubelet says that it is killing a container just before the hook, and signals it straight after.
  const endMs = stop.signalAtMs;
  const startMs = stop.killingAtMs && Math.min(stop.killingAtMs, endMs ?? Infinity);
  return { startMs, endMs, isExact: false };
}

function measure(
  pod: Pod,
  stop: Termination,
  hook: Hook | undefined,
  lastConnectionMs: number | undefined,
  allowedMs: number | undefined,
): Measured {
  const exit = exitTimesOf(stop).at(-1);
  const firstSigns = [hook?.startMs, stop.signalAtMs, stop.withdrawnAtMs, exit?.toMs].flatMap((atMs) => atMs ?? []);
  const zeroMs = Math.min(stop.fromMs, ...firstSigns.filter((atMs) => atMs >= stop.fromMs - DELETION_NEWS_MS));
  const since = (atMs: number | undefined, fromMs = zeroMs): number | null =>
    atMs === undefined ? null : Math.max(0, Math.round(atMs - fromMs));

  // A hook that outlasts the grace period runs on beside the signal.
  const drainFromMs = stop.signalAtMs ?? (hook ? (hook.endMs ?? stop.outside?.signalDueAtMs) : zeroMs);
  const hookMs = !hook ? 0 : hook.startMs === undefined ? null : since(drainFromMs, hook.startMs);
  const graceFromMs = stop.graceFromMs === stop.fromMs ? zeroMs : stop.graceFromMs;
  const exitIsRough = exit !== undefined && exit.toMs > exit.fromMs;
  const hookIsRough = hook?.startMs !== undefined && !hook.isExact;
  const shutdown: Shutdown = {
    pod: pod.name,
    node: pod.node ?? null,
    repeat: stop.repeat,
    step: stop.step,
    startedAt: new Date(zeroMs).toISOString(),
    endpointWithdrawnMs: since(stop.withdrawnAtMs),
    routeLagMs: since(lastConnectionMs),
    hookStartMs: since(hook?.startMs),
    hookEndMs: since(hook?.endMs),
    signalMs: since(stop.signalAtMs),
    listenerClosedMs: since(stop.closedAtMs ?? (stop.logIsWhole ? exit?.fromMs : undefined)),
    lastAnswerMs: since(pod.lastAnswerMs),
    exitMs: since(exit?.fromMs),
    exitCode: (stop.exits?.find(isKill) ?? exit ?? stop.exits?.[0])?.code ?? null,
    // After a node has gone off, it is drainlab that removes the objects.
    goneMs: stopsNode(stop.step) ? null : since(pod.goneAtMs),
    preStopMs: stop.step === "power-cut" ? null : hookMs,
    drainMs: drainFromMs === undefined ? null : since(exit?.fromMs, drainFromMs),
    graceMs: allowedMs ?? null,
    slackMs:
      allowedMs === undefined || !exit ? null : Math.round(graceFromMs + allowedMs - Math.max(exit.fromMs, zeroMs)),
    toTheSecond: [
      ...(hookIsRough ? (["hookStartMs", "preStopMs"] as const) : []),
      ...(exitIsRough ? (["exitMs", "drainMs", "slackMs"] as const) : []),
      ...(exitIsRough && stop.closedAtMs === undefined ? (["listenerClosedMs"] as const) : []),
    ],
  };
  shutdown.toTheSecond = shutdown.toTheSecond.filter((time) => shutdown[time] !== null);
  return { pod, stop, zeroMs, shutdown };
}
