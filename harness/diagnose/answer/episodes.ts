/** Cuts each service's log into the stretches that the timelines show. */
import { groupBy, largest } from "../../basics/tally.js";
import type { Diagnosed, Episode, FailureMark } from "../../model/incident.js";
import type { Judged } from "../causes/judge.js";
import type { Reason } from "../causes/reasons.js";
import type { Pod } from "../pods/pods.js";
import type { Service } from "../service.js";
import { countsOf, worstFirst } from "./groups.js";

const MOST = { episodes: 20, marksAcross: 200, bystanders: 3 };
/** A longer quiet ends an episode. */
const QUIET_MS = 120_000;
const MARGIN = { leastMs: 3000, share: 0.05 };

interface Stretch {
  service: Service;
  fromMs: number;
  toMs: number;
  pods: Set<Pod>;
  judged: Judged[];
}

/** Where each is in the incident's lists. */
export interface Places {
  pods: Map<Pod, number>;
  reasons: Map<Reason, number>;
}

function joined(parts: Stretch[]): Stretch[] {
  const stretches: Stretch[] = [];
  for (const part of parts.sort((a, b) => a.fromMs - b.fromMs)) {
    const last = stretches.at(-1);
    if (!last || part.fromMs > last.toMs + QUIET_MS) {
      stretches.push(part);
      continue;
    }
    last.toMs = Math.max(last.toMs, part.toMs);
    for (const pod of part.pods) last.pods.add(pod);
    for (const it of part.judged) last.judged.push(it);
  }
  return stretches;
}

function stretchesOf(service: Service, judged: Judged[], places: Places): Stretch[] {
  const part = (fromMs: number, toMs: number, pod?: Pod, own?: Judged): Stretch => {
    return { service, fromMs, toMs, pods: new Set(pod && [pod]), judged: own ? [own] : [] };
  };
  const partOf = (it: Judged): Stretch => part(it.fault.firstStartMs, it.fault.lastEndMs, it.pod, it);
  const changes = service.pods
    .filter((pod) => places.pods.has(pod))
    .flatMap((pod) => {
      const stopMs = Math.min(pod.lastMs, pod.deleted?.[0].atMs ?? Infinity);
      const stop = part(stopMs, Math.max(pod.lastMs, pod.deleted?.[1].atMs ?? 0), pod);
      return [...(pod.started ? [part(pod.firstMs, pod.firstMs, pod)] : []), ...(pod.stopped ? [stop] : [])];
    });
  const isAsked = ({ fromMs, toMs }: Stretch): boolean => toMs >= service.firstMs && fromMs <= service.lastMs;
  const rollouts = joined([
    ...changes.filter(isAsked),
    ...judged.filter(({ reason }) => reason.belongsTo !== "neither").map(partOf),
  ]);
  // An app's steady errors must not join all rollouts into one.
  const rest: Stretch[] = [];
  for (const it of judged.filter(({ reason }) => reason.belongsTo === "neither")) {
    const during = rollouts.find(({ fromMs, toMs }) => it.fault.lastEndMs >= fromMs && it.fault.lastEndMs <= toMs);
    if (!during) rest.push(partOf(it));
    during?.judged.push(it);
    if (it.pod) during?.pods.add(it.pod);
  }
  return [...rollouts, ...joined(rest)];
}

function episodeOf(stretch: Stretch, places: Places): Episode {
  const { service, judged, pods } = stretch;
  const marginMs = Math.max(MARGIN.leastMs, MARGIN.share * (stretch.toMs - stretch.fromMs));
  const [fromMs, toMs] = [Math.floor(stretch.fromMs - marginMs), Math.ceil(stretch.toMs + marginMs)];
  const stepMs = (toMs - fromMs) / MOST.marksAcross;
  const podOf = ({ pod }: Judged): number | null => (pod && places.pods.get(pod)) ?? null;
  const near = groupBy(judged, (it) =>
    [
      podOf(it),
      places.reasons.get(it.reason),
      it.fault.countsAs,
      Math.floor((it.fault.lastEndMs - fromMs) / stepMs),
    ].join(),
  );
  const marks = [...near.values()].map((own): FailureMark => {
    const first = own[0] as Judged;
    const atMs = Math.round(largest(own.map(({ fault }) => fault.lastEndMs)));
    const sentAtMs = Math.round(own.reduce((least, { fault }) => Math.min(least, fault.firstStartMs), Infinity));
    return { atMs, sentAtMs, pod: podOf(first), group: places.reasons.get(first.reason) ?? 0, ...countsOf(own) };
  });
  const others = service.pods.filter(
    (pod) => !pods.has(pod) && pod.firstMs < stretch.toMs && pod.lastMs > stretch.fromMs,
  );
  const indexesOf = (some: Pod[]): number[] => some.flatMap((pod) => places.pods.get(pod) ?? []).sort((a, b) => a - b);
  return {
    service: service.name,
    fromMs,
    toMs,
    pods: [...indexesOf([...pods]), ...indexesOf(others).slice(0, MOST.bystanders)],
    ...countsOf(judged),
    marks: marks.sort((a, b) => a.atMs - b.atMs),
  };
}

export function episodesOf(services: Service[], counted: Judged[], places: Places): Omit<Diagnosed, "incident"> {
  const byService = groupBy(counted, ({ service }) => service);
  const ranked = services
    .flatMap((service) => stretchesOf(service, byService.get(service) ?? [], places))
    .map((stretch) => {
      const atChanges = countsOf(stretch.judged.filter(({ reason }) => reason.belongsTo !== "neither"));
      return { stretch, atChanges, all: countsOf(stretch.judged) };
    })
    .sort(
      (a, b) =>
        worstFirst(a.atChanges, b.atChanges) || worstFirst(a.all, b.all) || b.stretch.pods.size - a.stretch.pods.size,
    );
  const episodes = ranked.slice(0, MOST.episodes).map(({ stretch }) => episodeOf(stretch, places));
  return { episodes: episodes.sort((a, b) => a.fromMs - b.fromMs), episodesLeftOut: ranked.length - episodes.length };
}
