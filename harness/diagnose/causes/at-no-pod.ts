/** The cause of a request that the gateway sent to no pod. */
import { firstIndex, latestAt } from "../../analysis/digest/sorted.js";
import type { Service } from "../service.js";
import { totalOf } from "../tally/cells.js";
import { counterOf } from "../tally/counter.js";
import type { Fault } from "../tally/store.js";
import type { Traffic } from "../tally/traffic.js";
import { REASONS, type Reason } from "./reasons.js";
import { isSurprising } from "./stands-out.js";

/** The replicas of a gateway do not all learn of a change at once. */
const SPREAD_MS = 1500;
/** A gateway may take this long to use a ready pod, before the delay is the cause. */
const REGISTERING_MS = 500;
const NEARBY_MS = 10_000;

interface Outage {
  atMs: number;
  toMs: number;
}

/** The times in which no pod took a request, after the last one had stopped. */
function outagesOf({ pods }: Service): Outage[] {
  const serving = pods.filter(({ answers }) => answers.length > 0).sort((a, b) => a.firstTakenMs - b.firstTakenMs);
  const outages: Outage[] = [];
  let last = serving[0];
  for (const pod of [...serving, undefined]) {
    const nextMs = pod?.firstTakenMs ?? Infinity;
    if (last?.stopped && nextMs > last.lastTakenMs) outages.push({ atMs: last.lastTakenMs, toMs: nextMs });
    if (pod && last && pod.lastTakenMs > last.lastTakenMs) last = pod;
  }
  return outages;
}

export function noPodJudgeOf(service: Service): (fault: Fault) => Reason {
  const { pods, known, deployed, errorMs, registersLate } = service;
  const [outages, marginMs] = [outagesOf(service), SPREAD_MS + 2 * errorMs];
  const answered = counterOf(service.unrouted.length > 0 ? pods.flatMap(({ answers }) => answers) : []);
  const changes = pods
    .flatMap((pod) => [...(pod.started ? [pod.firstTakenMs] : []), ...(pod.stopped ? [pod.lastMs] : [])])
    .map((atMs) => ({ atMs }))
    .sort((a, b) => a.atMs - b.atMs);

  function ofOutage({ firstStartMs: atMs }: Fault, outage: Outage): Reason {
    const newOnes = known.filter(
      ({ readyAtMs, deleted }) =>
        readyAtMs !== undefined && (deleted?.atMs ?? Infinity) > atMs && readyAtMs < outage.toMs + marginMs,
    );
    if (newOnes.length > 0)
      return newOnes.some(({ readyAtMs = 0 }) => readyAtMs + REGISTERING_MS < atMs)
        ? REASONS.notRegistered
        : REASONS.noPod;
    // A gateway in the cluster learns of a new pod in the same message as of an old one's end, or before.
    if (!registersLate) return REASONS.noPod;
    if (!deployed) return REASONS.noPodOrNotRegistered;
    return deployed.waitsForNew && deployed.replicas > 1 ? REASONS.notRegistered : REASONS.noPodOrNotRegistered;
  }

  return (fault) => {
    const atMs = fault.firstStartMs;
    if (fault.kind === "gateway-error") return REASONS.gatewaysOwn;
    if (fault.kind === "retried")
      return atMs - (latestAt(changes, atMs + NEARBY_MS)?.atMs ?? -Infinity) <= NEARBY_MS
        ? REASONS.retriedNearby
        : REASONS.retried;
    const outage = latestAt(outages, atMs + marginMs);
    if (outage && atMs <= outage.toMs + marginMs) return ofOutage(fault, outage);
    const hadPods = answered(atMs - marginMs, atMs) > 0 && answered(atMs, atMs + marginMs) > 0;
    return fault.kind === "maybe-no-pod" && (hadPods || pods.length === 0) ? REASONS.gatewaysOwn : REASONS.noneReady;
  };
}

/** Traefik drops the route of a service that has no pod, and answers 404. These are the 404s that fill its outages. */
export function noRouteFaultsOf(service: Service, { noRoute, all }: Traffic): Fault[] {
  const indexAt = (atMs: number): number => firstIndex(noRoute, ({ firstStartMs }) => firstStartMs >= atMs);
  const total = totalOf(noRoute);
  return outagesOf(service).flatMap(({ atMs, toMs }) => {
    // With no pod after it, the service may have been removed on purpose.
    if (total === 0 || toMs === Infinity) return [];
    const inside = noRoute.slice(indexAt(atMs - 2 * service.errorMs), indexAt(toMs + 2 * service.errorMs + 1));
    const [seen, restMs] = [totalOf(inside), Math.max(1, all.lastMs - all.firstMs - (toMs - atMs))];
    return seen === total || isSurprising(seen, ((total - seen) * (toMs - atMs)) / restMs, true) ? inside : [];
  });
}
