/** Turns the tally of a log, and what was given with it, into the answer. */
import { groupBy, largest } from "../../basics/tally.js";
import type { Diagnosed, IncidentPod, LogSummary, RouteLag } from "../../model/incident.js";
import { judge, type Judged } from "../causes/judge.js";
import type { Pod } from "../pods/pods.js";
import { servicesOf, type Given, type Service } from "../service.js";
import { totalOf } from "../tally/cells.js";
import type { Traffic } from "../tally/traffic.js";
import { episodesOf } from "./episodes.js";
import { causeOf, countsOf, failedBy, groupsOf, worstFirst, type Group } from "./groups.js";
import { measuresOf, type Measures } from "./measures.js";
import { notesFor } from "./notes.js";
import { wantedFor } from "./wanted.js";

const timeOf = (atMs: number): string => new Date(atMs).toISOString();
const timeIfAny = (atMs = Infinity): string | null => (Number.isFinite(atMs) ? timeOf(atMs) : null);
const causesIn = (judged: Judged[]): IncidentPod["causes"] => failedBy(judged, ({ reason }) => causeOf(reason));

function shownPod(pod: Pod, { service, lags }: Measures, judged: Judged[]): IncidentPod {
  return {
    service: service.name,
    address: pod.address,
    name: pod.pod?.name ?? null,
    started: pod.started,
    stopped: pod.stopped,
    requests: totalOf(pod.requests),
    firstRequestAt: timeOf(pod.firstMs),
    firstAnswerAt: timeIfAny(pod.firstTakenMs),
    deletedAt: timeIfAny(pod.deleted?.[1].atMs),
    lastRequestAt: timeOf(pod.lastMs),
    lastAnswerAt: timeIfAny(pod.lastAnswerMs),
    cutAt: timeIfAny(pod.ending.cutAtMs),
    routeLag: lags.get(pod) ?? null,
    ...countsOf(judged),
    causes: causesIn(judged),
  };
}

/** The longest lag counts as measured if a measured one is at most this much shorter. */
const NEAR_SECONDS = 0.5;

function longestOf(lags: RouteLag[]): RouteLag | undefined {
  const seconds = largest(lags.map((lag) => lag.seconds));
  const isMeasured = lags.some((lag) => lag.is === "measured" && lag.seconds >= seconds - NEAR_SECONDS);
  return lags.length > 0 ? { seconds, is: isMeasured ? "measured" : "lower-bound" } : undefined;
}

/** The reproduction is left to the caller, who gets the groups to make it from. */
export function answerOf(
  traffic: Traffic,
  given: Given,
  log: LogSummary,
): Diagnosed & { groups: Group[]; counted: Judged[] } {
  const services = servicesOf(traffic, given).filter(({ requests }) => requests > 0);
  const judged = judge(services, traffic);
  const counted = judged.filter(({ fault }) => fault.countsAs !== "evidence");
  const [byService, byPod] = [groupBy(judged, ({ service }) => service), groupBy(counted, ({ pod }) => pod)];
  const measures = new Map(services.map((service) => [service, measuresOf(service, byService.get(service) ?? [])]));
  const measuresFor = (service: Service): Measures => measures.get(service) as Measures;
  const groups = groupsOf(counted, measuresFor);

  const asked = services
    .flatMap((service) => service.pods.map((pod) => ({ pod, service })))
    .filter(({ pod, service }) => byPod.has(pod) || (pod.lastMs >= service.firstMs && pod.firstMs <= service.lastMs))
    .sort((a, b) => a.pod.firstMs - b.pod.firstMs);
  const pods = asked.map(({ pod, service }) => shownPod(pod, measuresFor(service), byPod.get(pod) ?? []));
  const toMs = largest(services.map(({ lastMs }) => lastMs));
  const lag = longestOf(
    pods.flatMap(({ routeLag, lastRequestAt, failed }) =>
      routeLag && (failed > 0 || Date.parse(lastRequestAt) <= toMs) ? routeLag : [],
    ),
  );
  const places = {
    pods: new Map(asked.map(({ pod }, index) => [pod, index])),
    reasons: new Map(groups.map(({ reason }, index) => [reason, index])),
  };
  const { failed, rescued } = countsOf(counted);
  const incident: Diagnosed["incident"] = {
    from: timeOf(services.reduce((first, { firstMs }) => Math.min(first, firstMs), Infinity)),
    to: timeOf(toMs),
    requests: services.reduce((sum, { requests }) => sum + requests, 0),
    failed,
    failedAtStopOrStart: countsOf(counted.filter(({ reason }) => reason.belongsTo !== "neither")).failed,
    rescued,
    causes: causesIn(counted),
    routeLagSeconds: lag?.seconds ?? null,
    routeLagIs: lag?.is ?? null,
    failures: groups.map(({ shown }) => shown),
    services: services
      .map((it) => ({ name: it.name, requests: it.requests, ...countsOf(byService.get(it) ?? []) }))
      .sort(worstFirst),
    pods,
    wanted: wantedFor(groups, services, given, log),
    notes: notesFor(groups, services, given, traffic, log),
    reproduction: null,
    log,
  };
  return { incident, ...episodesOf(services, counted, places), groups, counted };
}
