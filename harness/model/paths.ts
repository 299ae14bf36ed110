import { isPlainHttp, type ProtocolName } from "./protocols.js";

const NGINX_ERRORS = {
  502: ["refused", "unreachable", "dropped"],
  503: ["no-route"],
  504: ["unreachable", "hung"],
} as const;

// With no pod to pick, Traefik gives 404 for an Ingress. Envoy gives 503 for a pod that refuses or drops a request.
const GATEWAY_ERRORS = {
  404: ["no-route"],
  502: ["refused", "unreachable", "dropped"],
  503: ["refused", "unreachable", "dropped"],
  504: ["unreachable", "hung"],
} as const;

/** The paths by which requests reach the pods. Other code asks what a path does, and never compares its name. */
export const PATHS = {
  service: {
    isSelectable: true,
    sentFrom: "probe",
    proxy: "none",
    routing: "kube-proxy",
    followsEndpoints: false,
    evidence: ["conntrack"],
  },
  proxy: {
    isSelectable: true,
    sentFrom: "probe",
    proxy: "nginx",
    routing: "kube-proxy",
    followsEndpoints: false,
    evidence: ["conntrack", "proxy-log"],
    proxyErrors: NGINX_ERRORS,
  },
  ingress: {
    isSelectable: true,
    sentFrom: "probe",
    proxy: "nginx",
    routing: "endpoints",
    followsEndpoints: true,
    evidence: ["chosen-pod", "proxy-log"],
    proxyErrors: NGINX_ERRORS,
    // nginx keeps no connections to pods that are picked for each request, and passes on only plain HTTP/1.1.
    whenDirect: { proxy: "none", evidence: ["chosen-pod"], proxyErrors: undefined },
  },
  gateway: {
    isSelectable: true,
    sentFrom: "probe",
    proxy: "traefik",
    routing: "gateway",
    followsEndpoints: false,
    evidence: ["gateway-log"],
    proxyErrors: GATEWAY_ERRORS,
    throughUsersController: { proxy: "unknown", evidence: [], proxyErrors: GATEWAY_ERRORS },
  },
  url: {
    isSelectable: false,
    sentFrom: "host",
    proxy: "unknown",
    routing: "unknown",
    followsEndpoints: false,
    evidence: [],
    proxyErrors: { 502: ["refused", "dropped"], 503: ["refused", "dropped"], 504: ["unreachable", "hung"] },
  },
  pod: {
    isSelectable: false,
    sentFrom: "probe",
    proxy: "none",
    routing: "each-pod",
    followsEndpoints: false,
    evidence: ["chosen-pod"],
  },
  client: {
    isSelectable: false,
    sentFrom: "client",
    proxy: "none",
    routing: "unknown",
    followsEndpoints: false,
    evidence: [],
  },
} as const satisfies Record<string, Path>;

/**
 * How a request failed, in terms that are the same on every path.
 * - `status`: a pod answered with an error.
 * - `no-route`: the path had no pod to pick.
 * - `refused`: its connection was turned down.
 * - `unreachable`: its attempt to connect was never answered.
 * - `dropped`: its connection was closed or reset before the whole answer.
 * - `hung`: it had a connection, on which no answer came.
 */
export type Symptom = "status" | "no-route" | "refused" | "unreachable" | "dropped" | "hung";

export interface Path {
  /** Whether scenarios and `--via` may name it. drainlab adds the others itself. */
  isSelectable: boolean;
  /** The probe's pod in the cluster, the machine that runs drainlab, or the pod of the user's own client. */
  sentFrom: "probe" | "host" | "client";
  /**
   * What stands between the sender and the pod, and so can answer in the pod's place. `nginx` is the probe's own,
   * `traefik` is one that drainlab starts for the trial, and `unknown` is the user's load balancer.
   */
  proxy: "none" | "nginx" | "traefik" | "unknown";
  /**
   * What picks the pod for a request.
   * - `kube-proxy`: the request goes to the Service's address.
   * - `endpoints`: the probe picks a ready endpoint, as an ingress controller does.
   * - `gateway`: a real controller, which watches the cluster by itself and keeps its connections to the pods open.
   * - `each-pod`: the probe connects to every pod, to have a request in flight when the pod stops.
   */
  routing: "kube-proxy" | "endpoints" | "gateway" | "each-pod" | "unknown";
  /** Whether it picks among the ready endpoints that drainlab reports to the probe. A lag can then be injected. */
  followsEndpoints: boolean;
  /**
   * What the record shows of a request, besides its answer.
   * - `conntrack`: the pod that its connection went to, where conntrack can be read.
   * - `chosen-pod`: the pod that the probe picked for it.
   * - `proxy-log`: whether the proxy could connect to a pod, and whether the pod answered.
   * - `gateway-log`: the same, and also the pod that the gateway picked, and whether it sent the request again.
   */
  evidence: readonly ("conntrack" | "chosen-pod" | "proxy-log" | "gateway-log")[];
  /** What each error status of the proxy's own can mean. That decides which causes such a failure can have. */
  proxyErrors?: Record<string, readonly Symptom[]>;
  /** What is different where the probe connects to the pod itself. `pathOf` applies it. */
  whenDirect?: Difference;
  /** The same for a stream that names a controller. */
  throughUsersController?: Difference;
}

type Difference = Pick<Path, "proxy" | "evidence" | "proxyErrors">;

export type Via = keyof typeof PATHS;
export type SelectableVia = { [V in Via]: (typeof PATHS)[V]["isSelectable"] extends true ? V : never }[Via];

export const VIAS = (Object.keys(PATHS) as Via[]).filter((via): via is SelectableVia => PATHS[via].isSelectable);

const pathsWith = (key: "whenDirect" | "throughUsersController"): Map<string, Path> =>
  new Map(Object.entries<Path>(PATHS).map(([via, path]) => [via, { ...path, ...path[key] }]));

const DIRECT_PATHS = pathsWith("whenDirect");
const USERS_PATHS = pathsWith("throughUsersController");

type OnPath = { via: Via; connection: string; controller?: string; protocol?: ProtocolName; tls?: boolean };

export function pathOf(stream: OnPath | undefined): Path | undefined {
  if (stream?.controller !== undefined) return USERS_PATHS.get(stream.via);
  if (!stream) return undefined;
  return stream.connection === "keep-alive" || !isPlainHttp(stream) ? DIRECT_PATHS.get(stream.via) : PATHS[stream.via];
}
