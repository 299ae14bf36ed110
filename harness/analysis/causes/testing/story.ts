import { blinded } from "../../../../bench/agreement.js";
import { stopsNode, type Step } from "../../../model/disruptions.js";
import { pathOf } from "../../../model/paths.js";
import { SIDECAR, type Settings, type Stream } from "../../../model/trial.js";
import { nothingRecorded, SOURCES, type Recorded, type Sources, type Stamp } from "../../../record/entries.js";
import { digestOf } from "../../digest/digest.js";
import { roundFactsOf } from "../../facts/round.js";
import { trialOf } from "../../testing/script.js";
import { judgeTrial } from "../../trial.js";

export const STREAMS = {
  fresh: { via: "service", connection: "fresh" },
  kept: { via: "service", connection: "keep-alive" },
  proxy: { via: "proxy", connection: "keep-alive" },
  ingress: { via: "ingress", connection: "fresh" },
  pooled: { via: "ingress", connection: "keep-alive" },
} satisfies Record<string, Stream>;

const ADDRESSES = { old: "10.0.0.1", other: "10.0.0.2", new: "10.0.0.3" };
type PodName = keyof typeof ADDRESSES;

export interface Sent {
  on?: keyof typeof STREAMS;
  atMs: number;
  tookMs?: number;
  error?: string;
  /** Null where it was sent nowhere. */
  to?: PodName | null;
  /** How far it got. `reused` is a kept-alive connection, on which the app did not see it. */
  got?: "nowhere" | "connection" | "reused" | "app" | "answer";
  /** When conntrack routed its port, if not as it was sent. */
  routedAtMs?: number;
}

/** One repeat, in which the pod `old` is told to stop at 0 ms. `other` serves throughout. */
export interface Story {
  step?: Step;
  settings?: Partial<Settings>;
  hook?: { kind: string; fromMs?: number; toMs?: number };
  signalMs?: number;
  closedMs?: number;
  exit?: { ms: number; code: number };
  sidecarExitMs?: number;
  withdrawnMs?: number;
  offMs?: number;
  /** `other` is never ready. */
  alone?: boolean;
  /** A pod `new`, and when it first answers. */
  newPod?: { readyMs: number; answersMs: number };
  otherCrashesMs?: number;
  requests?: Sent[];
}

// Half-way through a second, so that the API's rounding shows.
const ZERO_MS = 1_000_500;
const FROM_MS = -10_000;
const TO_MS = 200_000;

function write(story: Story): { own: Recorded; round: Recorded } {
  const { step = "rollout", hook, signalMs, closedMs, exit, withdrawnMs = 50, offMs, newPod } = story;
  const [own, round] = [nothingRecorded(), nothingRecorded()];
  const add = (source: keyof Sources, ms: number | undefined, entry: object, folder = own) =>
    ms !== undefined && (folder[source] as object[]).push({ ...entry, repeat: 1, atMs: ZERO_MS + ms });
  const sidecars = story.sidecarExitMs === undefined ? [] : [{ name: SIDECAR, restarts: 0 }];
  const state = (pod: PodName, ms: number | undefined, changes: object = {}) =>
    add("kubernetes", ms, {
      type: "pod",
      pod,
      name: pod,
      node: `node-${pod}`,
      address: ADDRESSES[pod],
      hook: hook?.kind,
      deleting: false,
      gone: false,
      containers: [{ name: "app", restarts: 0 }, ...sidecars],
      ...changes,
    });
  const ended = (ms: number, code: number) => {
    const finishedAt = new Date(Math.floor((ZERO_MS + ms) / 1000) * 1000).toISOString();
    return { containers: [{ name: "app", restarts: 0, exit: { code, reason: "", finishedAt } }, ...sidecars] };
  };

  add("harness", FROM_MS, { type: "clock", offsetMs: 0 }, round);
  add("probe", FROM_MS, { type: "phase", phase: "baseline" });
  add("probe", -5000, { type: "phase", phase: "disruption" });
  add("harness", -1, { type: "injected", victims: ["old"], step, node: "node-old" });
  for (const pod of ["old", "other"] as const) state(pod, FROM_MS, { ready: true });
  state("new", newPod && newPod.readyMs - 2000);
  state("other", story.otherCrashesMs, ended(story.otherCrashesMs ?? 0, 1));
  for (const ms of [FROM_MS, withdrawnMs, newPod?.readyMs ?? FROM_MS]) {
    const ready = [ms < withdrawnMs && "old", !story.alone && "other", ms >= (newPod?.readyMs ?? Infinity) && "new"];
    add("kubernetes", ms, { type: "endpoints", endpoints: ready.filter(Boolean).map((pod) => ({ pod, ready: true })) });
  }

  if (stopsNode(step)) {
    add("harness", 0, { type: "node-action", action: step }, round);
    add("harness", offMs, { type: "node-action", action: "off" }, round);
  } else {
    state("old", 0, { deleting: true, gone: step === "force-delete" });
    if (exit && step !== "force-delete") state("old", exit.ms + 700, { gone: true, ...ended(exit.ms, exit.code) });
  }
  add("kubernetes", 80, { type: "event", object: "old", reason: "Killing" });
  for (const [type, ms] of [
    ["exec-started", hook?.fromMs],
    ["exec-ended", hook?.toMs],
  ] as const) {
    add("kubernetes", ms, { type, pod: "old", exec: "hook", runtimeAtMs: ZERO_MS + (ms ?? 0) });
  }
  if (exit) {
    const exitedAtMs = ZERO_MS + exit.ms;
    add("kubernetes", exit.ms, { type: "container-exit", pod: "old", container: "app", code: exit.code, exitedAtMs });
    add("harness", exit.ms, { type: "log-ended", pod: "old" });
  }
  add("kubernetes", story.sidecarExitMs, {
    type: "container-exit",
    pod: "old",
    container: SIDECAR,
    code: 0,
    exitedAtMs: ZERO_MS + (story.sidecarExitMs ?? 0),
  });
  add("app", FROM_MS, { type: "listening", pod: "old", pid: 1, hasHandler: true });
  add("app", signalMs, { type: "signal", pod: "old" });
  add("app", closedMs, { type: "stopped-listening", pod: "old" });

  const answered = (on: Sent["on"], atMs: number, to: PodName): Sent => ({ on, atMs, to, got: "answer" });
  const requests = [
    ...Object.keys(STREAMS).map((on, index) => answered(on as Sent["on"], -9000 + 500 * index, "old")),
    answered("ingress", -6000, "other"),
    ...(newPod ? [answered("ingress", newPod.answersMs, "new")] : []),
    ...(story.requests ?? []),
  ];
  requests.forEach(
    ({ on = "fresh", atMs, tookMs = 2, error, to = "old", got = "nowhere", routedAtMs = atMs }, index) => {
      const { via, connection } = STREAMS[on];
      const stream = Object.keys(STREAMS).indexOf(on);
      // The first request of each stream left a connection to `old` open.
      const line = got === "reused" ? stream : index;
      const [id, port, endMs] = [`r${index}`, 40_000 + line, atMs + tookMs];
      const target = via === "ingress" ? (to ? `${ADDRESSES[to]}:8080` : "") : undefined;
      const link = connection === "keep-alive" ? line : undefined;
      const phase = atMs < -5000 ? "baseline" : "disruption";
      add("probe", atMs, { type: "start", id, stream, phase, lateMs: 0, workMs: 100, target, link });
      const usesNginx = pathOf(STREAMS[on]).proxy === "nginx" || target === "";
      const ports = usesNginx ? {} : got === "nowhere" ? { failedPort: port } : { localPort: port };
      add("probe", endMs, { type: "end", id, error, pod: got === "answer" ? to : undefined, ...ports });
      const times = { connectTime: got === "nowhere" ? "-" : "0.000", headerTime: got === "answer" ? "0.1" : "-" };
      if (usesNginx) add("nginx", endMs, { type: "request", id, ...times });
      if (got === "app" || got === "answer") add("app", atMs, { type: "request", id, pod: to });
      if (to && via !== "ingress" && got !== "reused") {
        add("conntrack", routedAtMs + 1, { type: "connection", port, address: ADDRESSES[to] });
      }
    },
  );
  add("probe", TO_MS, { type: "totals", started: requests.length });

  for (const entries of [own, round].flatMap((folder) => SOURCES.map((source) => folder[source] as Stamp[]))) {
    entries.sort((a, b) => a.atMs - b.atMs).forEach((entry, index) => (entry.seq = index + 1));
  }
  const lines = new Map<string, number>();
  for (const entry of own.app)
    Object.assign(entry, { line: lines.set(entry.pod, (lines.get(entry.pod) ?? 0) + 1).get(entry.pod) });
  return { own, round };
}

const CLUSTER = { shutdownGraceSeconds: 20, shutdownGraceCriticalSeconds: 5 };

export function tell(story: Story, { blind = false } = {}) {
  const { own, round } = write(story);
  const traffic = { streams: Object.values(STREAMS), rate: 5, baselineSeconds: 3 };
  const trial = trialOf({
    trial: { disruption: story.step ?? "rollout", repeat: 1, traffic },
    settings: { preStop: null, ...story.settings },
  });
  return judgeTrial(trial, digestOf(blind ? blinded(own) : own), roundFactsOf(digestOf(round), [], CLUSTER as never));
}
