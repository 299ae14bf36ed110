import type { Settings, Trial } from "../../model/trial.js";
import type { Settlement, TrafficPhase } from "../../record/entries.js";

/** When things happen in a repeat, in milliseconds from its start. */
export const AT = { baseline: 2000, disruption: 5000, deletion: 10_000, gone: 18_000, end: 25_000 };

const REPEAT_MS = 100_000;

export const timeOf = (repeat: number, atMs: number): number => repeat * REPEAT_MS + atMs;

export const NODE = "worker-2";

export const STREAM = { service: 0, ingress: 1 };

export interface RequestScript {
  atMs: number;
  stream?: number;
  workMs?: number;
  /** By default, as long as its work. Null for a request that never ended. */
  tookMs?: number | null;
  lateMs?: number;
  error?: string;
  /** The pod that answered it. A rollout stops `a` and `b`, and any other disruption only `a`. */
  pod?: "a" | "b" | "new";
}

export interface PodScript {
  pid: number;
  hasHandler: boolean;
  /** From the deletion. Null where there was none. */
  signalAfterMs: number | null;
  hookFailedAfterMs: number | null;
  /** One for each container. */
  exits: ({ code: number; reason?: string } | null)[];
  priority?: number;
  /** From the disruption to the kubelet's `Killing` event, where that is not at once. */
  killingAfterMs?: number;
  /** The steady streams reach it until then. */
  servesUntilMs: number;
}

export interface RepeatScript {
  /** Besides the steady streams. */
  requests?: RequestScript[];
  control?: RequestScript[];
  /** How pod `a` differs from `b`, which stops well. Null when neither stops. */
  pod?: Partial<PodScript> | null;
  /** Of the first step. */
  settlement?: Settlement;
}

/** How a record differs from a clean one. What it says of a repeat is of the first. */
export interface Script extends RepeatScript {
  second?: RepeatScript;
  trial?: Partial<Trial>;
  settings?: Partial<Settings>;
  /** How far the cluster's clock is ahead, for each repeat. */
  clockOffsetsMs?: number[];
}

export const GOOD_POD: PodScript = {
  pid: 1,
  hasHandler: true,
  signalAfterMs: 3000,
  hookFailedAfterMs: null,
  exits: [{ code: 0 }],
  servesUntilMs: AT.deletion,
};

export const KILLED = { exits: [{ code: 137 }] };
export const LOSS = { atMs: 12_000, error: "ECONNRESET" };

export function phaseAt(atMs: number): TrafficPhase {
  return atMs < AT.baseline ? "warm-up" : atMs < AT.disruption ? "baseline" : "disruption";
}

export const under = (disruption: Trial["disruption"], script: Script = {}): Script => ({
  ...script,
  trial: { disruption, ...script.trial },
});

export function trialOf({ trial, settings }: Script = {}): Trial {
  return {
    id: "matrix/graceful/rollout",
    scenario: "matrix",
    variant: "graceful",
    about: null,
    disruption: "rollout",
    app: "node",
    settings: {
      replicas: 2,
      graceSeconds: 8,
      pid1: "node",
      onSignal: "drain",
      lameDuckSeconds: 3,
      preStop: { exec: ["sleep", "3"] },
      ...settings,
    },
    patches: [],
    traffic: {
      streams: [
        { via: "service", connection: "keep-alive" },
        { via: "ingress", connection: "fresh" },
      ],
      rate: 1,
      baselineSeconds: 3,
    },
    repeat: 2,
    maxErrors: 0,
    readyTimeoutSeconds: 120,
    expect: { verdict: "pass", because: [] },
    ...trial,
  };
}
