import type { DisruptionName } from "../model/disruptions.js";
import type { Settings, Stream } from "../model/trial.js";

export const DEFAULT_SCENARIO = "shutdown-matrix";

export const DEFAULTS = {
  app: "node",
  repeat: 2,
  maxErrors: 0,
  readyTimeoutSeconds: 120,
  baselineSeconds: 3,
  clientTimeoutSeconds: 120,
} as const;

export const DEFAULT_DISRUPTIONS: readonly DisruptionName[] = ["rollout"];

export const DEFAULT_SETTINGS: Readonly<Settings> = {
  replicas: 2,
  graceSeconds: 30,
  pid1: "node",
  onSignal: "drain",
  lameDuckSeconds: 3,
  preStop: null,
};

export const DEFAULT_STREAMS: readonly Stream[] = [
  { via: "service", connection: "fresh" },
  { via: "service", connection: "keep-alive" },
  { via: "proxy", connection: "keep-alive" },
  { via: "ingress", connection: "fresh" },
];

/** For what the probe's nginx cannot pass on. On the `ingress` path, the probe holds connections to every pod. */
export const DIRECT_STREAMS: readonly Stream[] = [
  { via: "service", connection: "fresh" },
  { via: "service", connection: "keep-alive" },
  { via: "ingress", connection: "fresh" },
  { via: "ingress", connection: "keep-alive" },
];

/** The rate grows with the replicas, so that no kept-alive connection is idle long enough to be closed. */
export function defaultRate(replicas: number): number {
  return Math.max(5, Math.ceil(2.5 * replicas));
}
