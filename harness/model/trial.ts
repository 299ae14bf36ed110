/** What scenarios expand to. Trials are stored in `record/run.json`, so their fields are part of the record format. */
import type { DisruptionName } from "./disruptions.js";
import type { GatewaySpec } from "./gateway.js";
import type { LintFinding } from "./lint-finding.js";
import type { Via } from "./paths.js";
import type { ProtocolName, StreamRules } from "./protocols.js";

/** `node` is a server for any protocol, and `worker` takes jobs from a queue. Both are in `apps/node`. */
export const APPS = ["node", "aspnet", "worker"] as const;
export type App = (typeof APPS)[number];

/** Images that the nodes get only when a run needs them. */
export type OnDemandImage = "distroless" | "aspnet" | "traefik" | "redis";

/** Why one request failed. */
export const CAUSES = [
  "routed-after-close",
  "cut-in-flight",
  "killed",
  "idle-close-race",
  "error-while-stopping",
  "no-ready-endpoint",
  "not-listening-yet",
  "not-registered-yet",
  "node-unreachable",
  "gateway-restarted",
  "not-resumed",
  "app-error",
  "unexplained",
] as const;

/** Each cause is also a finding. `overloaded` is not listed, since it says nothing about the workload. */
export const FINDING_IDS = [
  "sigkill",
  "signal-ignored",
  "hook-failed",
  "rollout-stalled",
  "drain-blocked",
  "endpoints-stayed-ready",
  "sidecar-stopped-first",
  "stream-held-pod",
  ...CAUSES,
] as const;
export type FindingId = (typeof FINDING_IDS)[number];

/**
 * `node`: exec form. `shell`: `sh -c "node …"`. `shell-exec`: `sh -c "exec node …"`. `npm`: `npm start`.
 * `init`: exec form with `shareProcessNamespace`, so that the pause container is PID 1.
 */
export const PID1_MODES = ["node", "shell", "shell-exec", "npm", "init"] as const;
export type Pid1 = (typeof PID1_MODES)[number];

/**
 * `none`: no handler. `exit`: `process.exit()`. `close`: `close()` and `closeIdleConnections()`.
 * `drain`: answer with `Connection: close` for the lame-duck time, then stop listening and finish every request.
 * `finish`: stop listening at once, and end each connection with its next answer.
 * `reject`: as `drain`, but with 503 for new requests.
 */
export const SIGNAL_BEHAVIOURS = ["none", "exit", "close", "drain", "finish", "reject"] as const;

/** A proxy in front of the sample server, as an ordinary container or as a native sidecar. */
export const SIDECAR_KINDS = ["container", "native"] as const;
/** The name of the sidecar's container. */
export const SIDECAR = "proxy";

/** `sleep` is Kubernetes' native action, in seconds. A scenario's `preStop: 3s` is `{ exec: ["sleep", "3"] }`. */
export type PreStop = { exec: string[] } | { sleep: number } | { httpGet: { path: string; port?: number } };

/** A PodDisruptionBudget for the workload's pods: a count, or a percentage such as `50%`. */
export type Budget = { minAvailable: number | string } | { maxUnavailable: number | string };

export interface Settings {
  replicas: number;
  graceSeconds: number;
  /** Both are `unknown` for the user's own workload. */
  pid1: Pid1 | "unknown";
  onSignal: (typeof SIGNAL_BEHAVIOURS)[number] | "unknown";
  lameDuckSeconds: number;
  preStop: PreStop | null;
  priorityClass?: string;
  budget?: Budget;
  sidecar?: (typeof SIDECAR_KINDS)[number];
  /** ASP.NET Core's `HostOptions.ShutdownTimeout`. Left out, the framework's own default holds. */
  shutdownTimeoutSeconds?: number;
}

export const CONNECTIONS = ["fresh", "keep-alive"] as const;
export type Connection = (typeof CONNECTIONS)[number];

export interface Stream {
  via: Via;
  connection: Connection;
  /** Left out, `http1`. */
  protocol?: ProtocolName;
  tls?: boolean;
  /** The name of the user's k6 script, where that sends the requests. */
  script?: string;
  /** The user's controller, where a `gateway` stream goes through one, such as `ingressclass/nginx`. */
  controller?: string;
}

export const ENGINES = ["undici", "k6"] as const;
export type TrafficEngine = (typeof ENGINES)[number];

/** A path that picks endpoints follows them `routeSeconds` late, and uses a new pod `registerSeconds` later still. */
export interface Lag {
  routeSeconds: number;
  registerSeconds: number;
}

export interface Traffic extends StreamRules {
  /** A workload that is tested only for how it stops has none. */
  streams: Stream[];
  /** Requests a second on each stream. */
  rate: number;
  baselineSeconds: number;
  /** If they are left out, the engine is undici and there is one probe. */
  engine?: TrafficEngine;
  probes?: number;
  lag?: Lag;
  /** Present if any stream goes through a gateway. */
  gateway?: GatewaySpec;
  /** How long a sample app holds its slow requests. Left out, 4. */
  slowRequestSeconds?: number;
}

/** What reports say of the user's workload. Its manifests and requests can hold secrets, and are not stored. */
export interface UserWorkload {
  /** Such as `deployment/checkout`. For `watch`, the Service. */
  name: string;
  /** What got the traffic, what the requests were, and what a copy left out or changed. */
  notes: string[];
  lint: LintFinding[];
  /** The setting by which its Service sends one client to only some of its pods. */
  pinnedBy?: string;
  /** What shows that the `--url` of `watch` leads to its pods, such as `ingress/shop`. */
  urlLeadsThrough?: string;
  /** Only a copy has it, and not in the records of earlier releases. */
  outline?: Outline;
}

/** A container with its preStop hook. `actions` are the hook's keys in the manifest. */
export interface Hooked {
  name: string;
  preStop: PreStop | null;
  actions: string[];
}

/** What a patch has to know of the user's manifests, besides the trial's settings. */
export interface Outline {
  apiVersion: string;
  kind: string;
  name: string;
  namespace?: string;
  /** The Deployment that an Argo Rollout takes its pod template from. */
  templateFrom?: string;
  /** Set if the variant's own patches or settings have changed the manifests. */
  isVaried?: boolean;
  selector: unknown;
  minReadySeconds: number;
  /** Whether a rollout has a new pod ready before it stops an old one. */
  surges: boolean;
  isAutoscaled: boolean;
  /** The PodDisruptionBudgets that select its pods. `allowsOne` stands for `maxUnavailable: 1`. */
  budgets: { apiVersion: string; name: string; allowsOne: boolean }[];
  containers: Hooked[];
  /** The index of the container that serves. The fields below are of that container. */
  serving: number;
  /** Its `command` and then its `args`. In one list, a flag at the end of the first can mark a secret in the second. */
  command: string[];
  argsFrom: number;
}

/** What a pass of a copy must have tested, unless the user waives it. */
export const WAIVERS = ["drain", "keep-alive", "controller"] as const;
export type Waiver = (typeof WAIVERS)[number];

export interface Expectation {
  verdict: "pass" | "fail" | "any";
  /** All of these must appear for a failure to be the expected one. */
  because: FindingId[];
}

export interface Trial {
  /** `scenario/variant/disruption`, unique within a run. */
  id: string;
  scenario: string;
  variant: string;
  about: string | null;
  disruption: DisruptionName;
  /** After a `power-cut`, the node gets the `out-of-service` taint as soon as it is Unknown. */
  outOfService?: boolean;
  /** For a service of drainlab.yaml, whose name is `scenario`. What keeps it from running does not end the run. */
  isListed?: boolean;
  /** Why a listed service got no round. If it has no `workload` either, its settings are only the defaults. */
  notDeployed?: string;
  app: App | "user";
  /** Only where `app` is `user`. */
  workload?: UserWorkload;
  settings: Settings;
  /** Only in an upgrade, where `settings` are those of the new version. */
  oldSettings?: Settings;
  /** Strategic merge patches for a sample app's Deployment, applied in order after the settings. */
  patches: Record<string, unknown>[];
  traffic: Traffic;
  repeat: number;
  maxErrors: number;
  maxBaselineErrors?: number;
  allowUntested?: Waiver[];
  readyTimeoutSeconds: number;
  expect: Expectation;
}

/** The name of a sample app's Deployment, its container, its Service and its ConfigMap. */
export const APP = "app";
