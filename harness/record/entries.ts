/**
 * The lines of a record. Each source has a file of its own, `<source>.ndjson`, in the folder of a trial, a control or a round.
 * Times are the source's own: `clock` entries relate the harness's to the cluster's.
 */
import type { Step } from "../model/disruptions.js";
import type { Explanation } from "../model/explanation.js";

export interface Sources {
  harness: HarnessEntry;
  kubernetes: KubernetesEntry;
  probe: ProbeEntry;
  nginx: NginxEntry;
  app: AppEntry;
  conntrack: ConntrackEntry;
}

/** In the order in which they are read: the later ones tell of the probe's requests. */
export const SOURCES = ["harness", "kubernetes", "probe", "nginx", "app", "conntrack"] as const;

export function bySource<T>(valueOf: () => T): Record<keyof Sources, T> {
  return Object.fromEntries(SOURCES.map((source) => [source, valueOf()])) as Record<keyof Sources, T>;
}

export interface Stamp {
  /** Counts from 1 within a file. */
  seq: number;
  /** 0 before the first repeat. */
  repeat: number;
  atMs: number;
}

export type Stamped<Entry> = Entry & Stamp;

/** Everything that was recorded in one folder. */
export type Recorded = { [Source in keyof Sources]: Stamped<Sources[Source]>[] };

export const nothingRecorded = (): Recorded => bySource(() => []);

export type TrafficPhase = "warm-up" | "baseline" | "disruption";

export type Settlement =
  | { outcome: "settled" }
  /** The workload's own fault. */
  | { outcome: "stalled"; detail: string }
  /** An eviction that disruption budgets went on refusing. `detail` is the API server's reason. */
  | { outcome: "blocked"; budgets: string[]; detail: string }
  /** The disruption could not be carried out, or not be seen to its end. */
  | { outcome: "unfinished"; detail: string };

/** `off` is when the engine saw the node stop, and `restored` when it was Ready, schedulable and routable again. */
export type NodeAction = "cordon" | "poweroff" | "power-cut" | "off" | "out-of-service" | "restored";

export type HarnessEntry =
  /** `done` is written only when a trial has nothing left to do and all of its evidence is in. */
  | { type: "phase"; phase: "deploy" | TrafficPhase | "done" }
  | { type: "not-ready"; detail: string }
  /** The next repeat could not be begun: no pod could be placed on the victim node, say. */
  | { type: "prevented"; detail: string }
  /** One for each step of a chain, written just before it acts. With no `step`, it is a rollout. */
  | { type: "injected"; victims: string[]; step?: Step; node?: string }
  /** One for each step. A chain ends at the first that did not settle. */
  | ({ type: "settlement" } & Settlement)
  /** In a round's record. */
  | { type: "node-action"; node: string; action: NodeAction }
  /** Something that a claim's steps did, written just before they did it, or something that they read. */
  | { type: "mark"; name: string; pod?: string; value?: string }
  /** A pod that was still there well after its deadline. */
  | { type: "overdue"; explanation: Explanation }
  | { type: "log-ended"; pod: string }
  /** The command that `watch` was given has ended. */
  | { type: "command-ended"; exitCode: number }
  /** How many pods of an `--also-watch` workload went during that change. */
  | { type: "also-watched"; workload: string; replaced: number }
  /** In a round's record: one of several probes went, and the others carried on. */
  | { type: "probe-lost"; probe: number; detail: string }
  /** In a round's record: the API server was away, by the harness's clock. */
  | { type: "api-outage"; fromMs: number; toMs: number }
  | { type: "gap"; detail: string }
  /** The watch of a resource, such as `pods`, has seen nothing since then. If that costs any evidence, a `gap` follows. */
  | { type: "blind"; watch: string; sinceMs: number; cause: string }
  /** It sees again. `missed` tells whether a change came late or not at all. */
  | { type: "sighted"; watch: string; missed: boolean }
  /** How many lines each file had when the trial was done, which shows a file that was later cut at a line's end. */
  | { type: "lengths"; lines: Partial<Record<keyof Sources, number>> }
  /** Stale conntrack entries that were deleted: a round's before a baseline, a trial's after its node went off. */
  | { type: "routes-dropped"; count: number }
  /** The cluster's clock is the harness's plus `offsetMs`. */
  | { type: "clock"; offsetMs: number; roundTripMs: number };

export interface ContainerState {
  name: string;
  restarts: number;
  exit?: { code: number; reason: string; finishedAt: string };
}

/** A container's preStop hook. `kind` is its action, such as `exec`. */
export interface PodHook {
  container: string;
  kind: string;
  /** It is a native sidecar's. */
  isSidecar: boolean;
}

/** Pods are named by their UID, here and in the other sources. */
export type KubernetesEntry =
  | {
      type: "pod";
      pod: string;
      name: string;
      node?: string;
      address?: string;
      ready: boolean;
      deleting: boolean;
      gone: boolean;
      graceSeconds?: number;
      phase?: string;
      /** `status.reason` and `status.message`. */
      reason?: string;
      message?: string;
      /** `deletionTimestamp`, which is the end of the grace period, to the second. */
      deadline?: string;
      finalizers?: string[];
      priority?: number;
      /** The kind of its first preStop hook, such as `exec`. */
      hook?: string;
      /** All of them, where it has any. */
      hooks?: PodHook[];
      /** A digest of its grace period, hooks and commands, which differs where a change has touched them. */
      stopsBy?: string;
      containers: ContainerState[];
    }
  | { type: "endpoints"; endpoints: Endpoint[] }
  | { type: "event"; object: string; reason: string; message: string }
  /** An event from before the recording, which had then come `count` times, the last `ageMs` ago. */
  | { type: "earlier-event"; object: string; reason: string; count: number; ageMs: number }
  /** `status` and `message` are those of the Ready condition. `taints` are their keys. */
  | {
      type: "node";
      name: string;
      ready: boolean;
      status?: string;
      message?: string;
      unschedulable?: boolean;
      taints?: string[];
    }
  /** From the node's container runtime, which knows of exits that the API never shows. `exitedAtMs` is by the cluster's clock. */
  | { type: "container-exit"; pod: string; container: string; code: number; exitedAtMs: number }
  /** From there too: a process that the kubelet ran in a container, as it does an `exec` hook. */
  | {
      type: "exec-started" | "exec-ended";
      pod: string;
      container: string;
      exec: string;
      runtimeAtMs: number;
      code?: number;
    };

export interface Endpoint {
  pod?: string;
  address: string;
  ready: boolean;
  serving: boolean;
  terminating: boolean;
}

/** What keeps a request in flight: the end of its `head` or its `body` is kept back, or it is one of the user's `slow` ones. */
export type HoldKind = "head" | "body" | "slow";

/** An answer whose end only the closing of its connection shows. `request` is an index into the user's requests. */
export interface Unframed {
  request: number;
  bytes: number;
}

/** Several probes, and k6 beside undici, each write their own `phase` and `totals`. */
export type ProbeEntry =
  | { type: "phase"; phase: TrafficPhase }
  | {
      type: "start";
      id: string;
      /** An index into the trial's streams, or -1 for a claim's single request. */
      stream: number;
      /** One that is `held` counts only if what became of it shows something. */
      phase: TrafficPhase | "held";
      lateMs: number;
      /** How long the app was asked to take. */
      workMs: number;
      target?: string;
      /** Requests of a stream with the same number share a kept-alive connection, for as long as the pod leaves it open. */
      link?: number;
    }
  /**
   * `error` is set unless the whole of a 2xx answer arrived. The ports are the probe's own, straight to a Service: `localPort`
   * of a connection that was made, and `failedPort` of one that was not. k6 tells only whether it had `connected`.
   */
  | {
      type: "end";
      id: string;
      error?: string;
      pod?: string;
      localPort?: number;
      failedPort?: number;
      connected?: boolean;
    }
  /** Follows the end of such a request. With no `completedAfterMs`, what was kept back was never sent. */
  | { type: "held"; id: string; pod: string; kind: HoldKind; completedAfterMs?: number; isSerial?: true }
  /** Follows the end of such a request. */
  | ({ type: "unframed"; id: string } & Unframed)
  /** The pod closed the connection that was to be kept alive, with its first answer. */
  | { type: "not-kept-alive"; pod: string }
  /** The probe that sent the request was lost, and with it the answer. */
  | { type: "abandoned"; id: string }
  /** A stopping pod of the user's accepted connections until `openAtMs`, and refused them from `closedAtMs` on. */
  | { type: "listener"; pod: string; openAtMs?: number; closedAtMs?: number }
  /** k6 had no free VU for that many iterations. */
  | { type: "dropped"; count: number }
  /** k6 sent a request that it silently sends again when a kept-alive connection breaks. */
  | { type: "replayable"; method: string }
  /** To keep it from that, undici sent the stream in its place, or the script's connections were not kept alive. */
  | { type: "replay-avoided"; method: string; stream: number }
  /** k6 ended too soon, or its script failed. */
  | { type: "k6-failed"; detail: string }
  /** A connection that a claim left open after the request `id` has closed. */
  | { type: "closed"; id: string }
  /** The addresses that the `ingress` path uses from now on. */
  | { type: "routes"; addresses: string[] }
  /** The last entry of a repeat. */
  | { type: "totals"; started: number };

/** `headerTime` and `connectTime` are nginx's own variables: "-" or empty where no pod answered, or accepted. */
export interface NginxEntry {
  type: "request";
  id: string;
  status: number;
  upstream: string;
  connectTime: string;
  headerTime: string;
}

/** A new connection to the Service from that port of the probe's pod, and the pod's address that it was sent to. */
export interface ConntrackEntry {
  type: "connection";
  port: number;
  address: string;
}

/** `line` counts the sample app's own lines, from 1 in each process. */
export type AppEntry = { pod: string } & (
  | { type: "listening"; line: number; pid: number; hasHandler: boolean }
  | { type: "request"; line: number; id: string }
  | { type: "not-found"; line: number; path: string }
  | { type: "signal"; line: number; signal: string }
  | { type: "stopped-listening"; line: number }
  | { type: "exit"; line: number; code: number }
  | { type: "output"; text: string }
);
