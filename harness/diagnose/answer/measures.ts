/** The times that a service's fixes and its scenario go by. */
import { median } from "simple-statistics";
import * as timing from "../../analysis/findings/timing.js";
import { groupBy, largest } from "../../basics/tally.js";
import type { RouteLag } from "../../model/incident.js";
import { KUBERNETES_GRACE_SECONDS } from "../../model/kubernetes/objects.js";
import type { Cause } from "../../model/result.js";
import type { Judged } from "../causes/judge.js";
import { REASONS } from "../causes/reasons.js";
import { routeLagOf } from "../pods/lag.js";
import type { Pod } from "../pods/pods.js";
import { tookMsOf } from "../pods/symptoms.js";
import type { Service } from "../service.js";

export interface Measures {
  service: Service;
  lags: Map<Pod, RouteLag | null>;
  /** The longest route lag. With no deletion to count from, it includes the hook. */
  lagSeconds: number | undefined;
  /** How long after its deletion a pod first lost a request, and how long after it cut its connections. */
  closeSeconds: number | undefined;
  cutSeconds: number | undefined;
  /** A little more than the longest that a cut request had run. */
  slowSeconds: number;
  /** How long a new pod refused connections, and how long the gateway had no pod. */
  bootSeconds: number;
  outageSeconds: number;
  /** How long a hook has to wait, and the grace period that it and the longest request then need. */
  sleepSeconds: number;
  graceSeconds: number;
  /** The counts of the failed and rescued requests that can have that cause. */
  countOf(this: void, cause: Cause): number;
}

const SLOW_SECONDS = { least: 4, margin: 2 };
/** Failures that are further apart belong to two outages. */
const ONE_OUTAGE_MS = 30_000;

const typical = (values: number[]): number | undefined =>
  values.length > 0 ? Math.max(0, median(values) / 1000) : undefined;

function longestRunSeconds(judged: Judged[]): number {
  let [fromMs, lastMs] = [0, -Infinity];
  const spansMs = judged
    .toSorted((a, b) => a.fault.firstStartMs - b.fault.firstStartMs)
    .map(({ fault }) => {
      if (fault.firstStartMs - lastMs > ONE_OUTAGE_MS) fromMs = fault.firstStartMs;
      lastMs = fault.lastStartMs;
      return lastMs - fromMs;
    });
  return Math.ceil(largest(spansMs) / 1000);
}

/** `judged` are the service's own faults. */
export function measuresOf(service: Service, judged: Judged[]): Measures {
  const { pods, errorMs, deployed } = service;
  const byPod = groupBy(judged, ({ pod }) => pod);
  const withCause = (cause: Cause, all = judged): Judged[] =>
    all.filter(({ reason }) => reason.belongsTo !== "neither" && reason.causes.includes(cause));
  function closedAtMs(pod: Pod): number | undefined {
    const signs = (byPod.get(pod) ?? []).filter(({ reason }) => reason.belongsTo === "stop");
    // A connection that was never made failed long after the pod had gone.
    const timesMs = signs.map(({ fault, reason }) =>
      reason === REASONS.closed ? fault.firstStartMs : fault.lastEndMs,
    );
    return timesMs.length > 0 ? timesMs.reduce((first, atMs) => Math.min(first, atMs)) : undefined;
  }
  const sinceDeletion = (atMsOf: (pod: Pod) => number | undefined): number | undefined =>
    typical(pods.flatMap((pod) => (pod.deleted && atMsOf(pod) ? (atMsOf(pod) as number) - pod.deleted[1].atMs : [])));

  const lags = new Map(pods.map((pod) => [pod, routeLagOf(pod, closedAtMs(pod), errorMs)]));
  const lagsSeconds = [...lags].flatMap(([pod, lag]) =>
    lag ? lag.seconds + (pod.deleted ? 0 : (deployed?.delaySeconds ?? 0)) : [],
  );
  const lagSeconds = lagsSeconds.length > 0 ? largest(lagsSeconds) : undefined;
  const cutMs = [...withCause("cut-in-flight"), ...withCause("killed")].map(({ fault }) => tookMsOf(fault));
  const slowSeconds = Math.max(SLOW_SECONDS.least, Math.ceil(largest(cutMs) / 1000) + SLOW_SECONDS.margin);
  const sleepSeconds = Math.max(
    timing.SHORTEST_SLEEP_SECONDS,
    Math.ceil(lagSeconds ?? 0) + timing.ROUTE_MARGIN_SECONDS,
  );
  const hookSeconds =
    deployed?.hookOnlyWaits === false
      ? sleepSeconds + deployed.hookSeconds
      : Math.max(sleepSeconds, deployed?.hookSeconds ?? 0);
  const neededSeconds = Math.ceil(hookSeconds) + timing.LISTEN_SECONDS + slowSeconds + timing.GRACE_MARGIN_SECONDS;
  return {
    service,
    lags,
    lagSeconds,
    closeSeconds: sinceDeletion(closedAtMs),
    cutSeconds: sinceDeletion((pod) => pod.ending.cutAtMs),
    slowSeconds,
    bootSeconds: largest([...byPod.values()].map((own) => longestRunSeconds(withCause("not-listening-yet", own)))),
    outageSeconds: longestRunSeconds([...withCause("no-ready-endpoint"), ...withCause("not-registered-yet")]),
    sleepSeconds,
    // A grace period that is not known is most often the default, which is not to be lowered.
    graceSeconds: deployed ? neededSeconds : Math.max(neededSeconds, KUBERNETES_GRACE_SECONDS),
    countOf: (cause) => withCause(cause).reduce((sum, { fault }) => sum + fault.count, 0),
  };
}

/** How long a gateway took to use a new pod: it went on using the old ones for its route lag, and then had none. */
export const registerSecondsOf = ({ outageSeconds, lagSeconds = 0 }: Measures): number =>
  Math.ceil(outageSeconds + lagSeconds);
