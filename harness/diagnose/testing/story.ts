/** Writes out the log of some pods, with the events and the manifests that go with it. Times are in seconds. */
import { Problems } from "../../input/problems.js";
import { atLine } from "../../model/place.js";
import { deployedIn } from "../objects/deployed.js";
import { knownPodsOf } from "../objects/known-pods.js";

export const ZERO_MS = Date.parse("2025-03-04T12:00:00Z");
export const msAt = (seconds: number) => ZERO_MS + Math.round(seconds * 1000);
export const timeAt = (seconds: number) => new Date(msAt(Math.floor(seconds))).toISOString().replace(".000", "");

interface PodStory {
  ip: number;
  /** When the gateway sends to it. */
  routed?: [number, number];
  listens?: number;
  closes?: number;
  exits?: number;
  /** From then on it answers 503. */
  rejects?: number;
}

export const addressOf = (ip: number) => `10.244.0.${ip}:8080`;

export function requestAt(seconds: number, ip: number, ending = "answered", tookMs = 20, status = undefined) {
  const given = status ?? { answered: 200, "app-error": 500, "timed-out": 504, abandoned: 499 }[ending] ?? 502;
  const attempts = [{ address: addressOf(ip), ending, status: given, tookMs }];
  return { startMs: msAt(seconds), errorMs: 0, service: "shop-cart-80", status: given, attempts };
}

export const unroutedAt = (seconds: number, unrouted = "no-pod", status = 503) => ({
  ...requestAt(seconds, 0),
  status,
  attempts: [],
  unrouted,
});

/** The gateway takes its pods in turn. Every seventh request takes `slow` seconds. */
export function logOf(pods: PodStory[], { seconds = 120, rate = 10, slow = 4, ifNoPod = unroutedAt } = {}) {
  return Array.from({ length: seconds * rate }, (_, index) => {
    const at = (index + 0.5) / rate;
    const routed = pods.filter(({ routed: [from, to] = [0, Infinity] }) => at >= from && at < to);
    if (routed.length === 0) return ifNoPod(at);
    const { ip, listens = 0, exits = Infinity, closes = exits, rejects = Infinity } = routed[index % routed.length];
    const took = index % 7 === 0 ? slow : 0.02;
    if (at < listens || at >= closes) return requestAt(at, ip, "no-answer", 1);
    if (at >= rejects) return requestAt(at, ip, "app-error", 2, 503);
    return at + took > exits
      ? requestAt(at, ip, "no-answer", msAt(exits) - msAt(at))
      : requestAt(at, ip, "answered", took * 1000);
  });
}

/** Two pods are deleted at 40 s and at 50 s, and each is replaced. The times of `stop` count from the deletion. */
export function rollout({
  lag = 2,
  ...stop
}: { lag?: number; closes?: number; exits?: number; rejects?: number } = {}) {
  return DELETED.flatMap((at, index) => [
    {
      ip: index + 1,
      routed: [0, at + lag],
      ...Object.fromEntries(Object.entries(stop).map(([key, after]) => [key, at + after])),
    },
    { ip: index + 11, routed: [at, Infinity] },
  ]);
}
export const DELETED = [40, 50];

/** As a log with whole seconds has it, where they are those of the request's end. */
export function inWholeSeconds(request) {
  const tookMs = request.attempts.reduce((sum, attempt) => sum + attempt.tookMs, 0);
  return { ...request, errorMs: 500, startMs: Math.floor((request.startMs + tookMs) / 1000) * 1000 + 500 - tookMs };
}

export const podName = (index: number, workload = "cart") =>
  `${workload}-7c9d5b6f48-x${String(index).padStart(4, "z")}`;

export function eventAt(seconds: number, name: string, reason = "Killing", message = "Stopping container app") {
  const metadata = { name: `${name}.${(BigInt(msAt(seconds)) * 1_000_000n).toString(16)}`, namespace: "shop" };
  const involvedObject = { kind: "Pod", name, namespace: "shop" };
  return {
    apiVersion: "v1",
    kind: "Event",
    metadata,
    involvedObject,
    reason,
    message,
    firstTimestamp: timeAt(seconds),
  };
}

export const deletions = (times = DELETED, workload = "cart") =>
  times.map((at, index) => eventAt(at, podName(index + 1, workload)));

export const knownFrom = (...objects) =>
  knownPodsOf(
    objects.filter(({ kind }) => kind === "Pod"),
    objects.filter(({ kind }) => kind === "Event"),
  );

export function podObject(
  index: number,
  ip: number,
  { created = -600, ready = created + 5, deleted, exit, restarted } = {},
) {
  const ended = (it) => it && { terminated: { exitCode: it[1], finishedAt: timeAt(it[0]) } };
  return {
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name: podName(index),
      namespace: "shop",
      creationTimestamp: timeAt(created),
      ...(deleted !== undefined && { deletionTimestamp: timeAt(deleted + 30), deletionGracePeriodSeconds: 30 }),
    },
    spec: { containers: [{ name: "app" }] },
    status: {
      podIP: `10.244.0.${ip}`,
      conditions: [{ type: "Ready", status: "True", lastTransitionTime: timeAt(ready) }],
      containerStatuses: [{ name: "app", state: ended(exit), lastState: ended(restarted) }],
    },
  };
}

export function manifestsOf({ name = "cart", grace = 30, sleep = 0, spec = {}, ...container } = {}) {
  const labels = { app: name };
  const lifecycle = sleep ? { preStop: { sleep: { seconds: sleep } } } : undefined;
  const containers = [{ name: "app", image: "cart:1", ports: [{ containerPort: 8080 }], lifecycle, ...container }];
  const template = { metadata: { labels }, spec: { terminationGracePeriodSeconds: grace, containers } };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name },
      spec: { replicas: 2, selector: { matchLabels: labels }, template, ...spec },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name },
      spec: { selector: labels, ports: [{ port: 80, targetPort: 8080 }] },
    },
  ];
}

export function deployedFrom(objects) {
  const input = objects.map((value) => ({
    apiVersion: value.apiVersion,
    kind: value.kind,
    value,
    place: atLine("k8s.yaml", 1),
  }));
  return deployedIn(input, undefined, new Problems());
}
