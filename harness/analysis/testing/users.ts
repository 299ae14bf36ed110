/** Written-out records of the user's own pods. */
import { podStreams } from "../../model/streams.js";
import type { HoldKind } from "../../record/entries.js";
import { insert, record, without, type Written } from "./record.js";
import { phaseAt, STREAM, timeOf, type Script } from "./script.js";

const ADDRESSES: Record<string, string> = { "a-1": "10.0.1.1", "b-1": "10.0.1.2", "new-1": "10.0.1.3" };

/** One repeat of pods that log nothing and do not sign their answers. Only the ingress path says where it sent a request. */
export function unsigned(script: Script = {}): Written {
  const written = record({ ...script, trial: { app: "user", repeat: 1, ...script.trial } });
  const { probe, kubernetes, harness } = written.own;
  const pods = new Map(probe.flatMap((entry) => (entry.type === "end" ? [[entry.id, entry.pod]] : [])));
  for (const entry of probe) {
    if (entry.type === "start" && entry.stream === STREAM.ingress)
      entry.target = `${ADDRESSES[pods.get(entry.id) ?? ""]}:8080`;
    if (entry.type === "end") delete entry.pod;
  }
  const states = kubernetes.filter((entry) => entry.type === "pod");
  const [hook] = Object.keys(written.trial.settings.preStop ?? {});
  for (const state of states) Object.assign(state, { address: ADDRESSES[state.pod], hook, stopsBy: "old" });
  // Nothing says which pods a command is to stop.
  for (const entry of written.trial.disruption === "command" ? harness : []) {
    if (entry.type === "injected") entry.step = "command";
  }
  const serving = states
    .filter(({ gone }) => !gone)
    .map((state) => ({ ...state, ready: true, deleting: false, atMs: timeOf(1, 0) }));
  const silent = without(
    without(written, "own", "app", () => true),
    "own",
    "harness",
    ({ type }) => type === "log-ended",
  );
  return serving.reduce((all, state) => insert(all, "own", "kubernetes", 0, state), silent);
}

/** A request straight to a pod: one that is held by its `kind`, or else one on the kept-alive connection. */
export interface StraightScript {
  pod?: "a" | "b";
  kind?: HoldKind;
  atMs: number;
  endMs: number;
  error?: string;
  /** By default a head or a body is completed unless it fails. */
  wasCompleted?: boolean;
  isSerial?: true;
}

export function withStraight(written: Written, requests: StraightScript[]): Written {
  const { traffic } = written.trial;
  const streams = [...traffic.streams, ...podStreams(traffic.streams)];
  let all = { ...written, trial: { ...written.trial, traffic: { ...traffic, streams } } };
  const add = (atMs: number, entry: object): unknown => (all = insert(all, "own", "probe", atMs, entry));
  requests.forEach(({ pod = "a", kind, atMs, endMs, error, wasCompleted = !error, isSerial }, index) => {
    const [id, stream] = [`s${index + 1}`, traffic.streams.length + (kind ? 0 : 1)];
    const target = `${ADDRESSES[`${pod}-1`]}:8080`;
    add(atMs, { type: "start", id, stream, phase: kind ? "held" : phaseAt(atMs), lateMs: 0, workMs: 2, target });
    add(endMs, { type: "end", id, error, connected: true });
    const completedAfterMs = wasCompleted && kind !== "slow" ? endMs - atMs - 2 : undefined;
    if (kind) add(endMs, { type: "held", id, pod: `${pod}-1`, kind, completedAfterMs, isSerial });
  });
  add(Math.max(0, ...requests.map(({ endMs }) => endMs)), { type: "totals", started: requests.length });
  return all;
}

export const KEPT_ALIVE: StraightScript = { atMs: 9800, endMs: 9802 };

/** A trial that tested the drain and a kept-alive connection, where its disruption calls for that. */
export function users(script: Script = {}): Written {
  const written = unsigned(script);
  if (written.trial.disruption === "command") return written;
  return withStraight(written, [KEPT_ALIVE, { kind: "head", atMs: 12_000, endMs: 16_000 }]);
}

export const closedAt = (written: Written, pod: "a" | "b", atMs: number): Written =>
  insert(written, "own", "probe", atMs, { type: "listener", pod: `${pod}-1`, closedAtMs: timeOf(1, atMs) });

export const exitedAt = (written: Written, pod: "a" | "b", atMs: number): Written =>
  insert(written, "own", "kubernetes", atMs, {
    type: "container-exit",
    pod: `${pod}-1`,
    container: "container-0",
    code: 0,
    exitedAtMs: timeOf(1, atMs),
  });
