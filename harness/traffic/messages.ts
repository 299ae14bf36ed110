/** The commands that the harness gives a probe over a port-forward, and their data. No test traffic goes this way. */
import type { Dialect } from "../model/protocols.js";
import type { Stream, TrafficEngine } from "../model/trial.js";
import type { HoldKind, ProbeEntry, TrafficPhase } from "../record/entries.js";
import type { RequestSpec } from "../scenario/requests.js";

export const CONTROL_PORT = 9000;
export const NGINX_PORT = 8080;

/** One repeat's traffic to one workload. `subject` is a short key, unique in the round. */
export interface FlowSpec {
  subject: string;
  repeat: number;
  /** `address:port` of the Service. */
  service: string;
  replicas: number;
  streams: Stream[];
  rate: number;
  /** Whether a sample app gets some slow requests. */
  holds: boolean;
  slowRequestSeconds?: number;
  engine?: TrafficEngine;
  /** Left out, plain HTTP/1.1. */
  dialect?: Dialect;
  /** The requests to the user's own workload. A sample app has none. */
  requests?: UserRequest[];
  /** Only a copy whose pods will get a signal has this. */
  holding?: Holding;
  /** Where `gateway` streams are sent, and the host name of the trial's route there. */
  gateway?: { address: string; host: string };
  /** The probe that gets this sends the `url` stream, and no other. */
  url?: string;
  /** The number of the probe that gets this. */
  probe?: number;
}

/** It was sent once before the warm-up. `workMs` is how long that took, and `isUnframed` means no length came. */
export type UserRequest = RequestSpec & { workMs: number; index?: number; isUnframed?: boolean };

export interface PodAddress {
  pod: string;
  host: string;
  port: number;
}

/** The user's pods. Those of a sample app are left out, since they log their own shutdown. */
export interface UserPods {
  serving: PodAddress[];
  stopping: PodAddress[];
}

/** How a server lets a quick request be held in flight. */
export interface HoldMethod {
  /** Undefined if the server lets neither the head nor the body be held. */
  kind: Exclude<HoldKind, "slow"> | undefined;
  /** The server answers no other request meanwhile. */
  isSerial: boolean;
}

/** Times count from when a pod is seen to be stopping. */
export interface Holding extends HoldMethod {
  /** The earliest that its signal can come. */
  signalMs: number;
  /** Whether the signal comes exactly then. A hook that does more than sleep can take any time. */
  isExact: boolean;
  graceMs: number;
  /** How late the `ingress` path stops sending to the pod. */
  routeLagMs: number;
}

/** The result of one request that is not counted. */
export interface SingleResult {
  error?: string;
  location?: string;
  /** Such as `Server: nginx`. */
  serverHeaders?: string[];
  connected: boolean;
  isUnframed?: boolean;
  tookMs: number;
  /** The first message of a gRPC answer, in base64. */
  reply?: string;
}

export interface FlowStatus {
  repeat: number;
  /** Every pod has answered and has its kept-alive connections, and every stream has been clean for a while. */
  warm: boolean;
  /** No request has failed for a while, and none is overdue. */
  clean: boolean;
  /** A counted request was answered late a moment ago. */
  lagging: boolean;
  openWarmUpRequests: number;
  /** How many requests a gateway with a log has answered or still holds, and so is to log. */
  logged: number;
  /** `sent` and `failed` leave out warm-up requests and held requests. */
  sent: number;
  failed: number;
}

export function mergeStatuses(statuses: FlowStatus[]): FlowStatus {
  const sumOf = (key: "openWarmUpRequests" | "logged" | "sent" | "failed"): number =>
    statuses.reduce((sum, it) => sum + it[key], 0);
  return {
    repeat: statuses[0]?.repeat ?? 0,
    warm: statuses.every(({ warm }) => warm),
    clean: statuses.every(({ clean }) => clean),
    lagging: statuses.some(({ lagging }) => lagging),
    openWarmUpRequests: sumOf("openWarmUpRequests"),
    logged: sumOf("logged"),
    sent: sumOf("sent"),
    failed: sumOf("failed"),
  };
}

/** One request outside any stream, straight to a pod. */
export interface SingleRequest {
  subject: string;
  id: string;
  /** `address:port`. */
  target: string;
  workMs: number;
  /** Leaves the connection open and idle afterwards, until the pod closes it. */
  keepOpen: boolean;
}

export type Log = "probe" | "nginx";
export type ProbeLine = [subject: string, seq: number, repeat: number, atMs: number, entry: ProbeEntry];

export interface Commands {
  now(this: void): number;
  start(this: void, spec: FlowSpec): void;
  enter(this: void, subject: string, phase: TrafficPhase): void;
  route(this: void, subject: string, addresses: string[], pods: UserPods): void;
  /** Sends one uncounted request to `address:port`, or to a URL's origin. */
  sendOnce(this: void, origin: string, request: RequestSpec, dialect?: Dialect): Promise<SingleResult>;
  /** Finds out, with uncounted requests, how the server at `address:port` lets one be held. */
  tryHolding(this: void, origin: string, request: UserRequest, dialect?: Dialect): Promise<HoldMethod>;
  /** The pods that serve now are about to be stopped, and requests are to be held at them in this way. */
  holdAnew(this: void, subject: string, holding: Holding): void;
  /** No pod is left to die, so quick requests take the place of slow ones. */
  windDown(this: void, subject: string): void;
  /** Appends to a file. */
  put(this: void, file: string, base64: string): void;
  inspectScript(this: void, spec: Pick<FlowSpec, "service" | "rate">): Promise<string | undefined>;
  /** Answers once the request is on its way. */
  send(this: void, request: SingleRequest): void;
  /** Answers when the last request has ended. */
  stop(this: void, subject: string): Promise<FlowStatus>;
  /** Stops all traffic without waiting, when the harness is done with the probe. */
  stopAll(this: void): void;
  status(this: void): Record<string, FlowStatus>;
  /** Returns whole lines, from a byte offset on. */
  read(this: void, log: Log, offset: number): { text: string; offset: number; more: boolean };
}

export function requestId(subject: string, repeat: number, count: number): string {
  return `${subject}.${repeat}.${count}`;
}

export function parseRequestId(id: string): { subject: string; repeat: number } {
  const [subject = "", repeat] = id.split(".");
  return { subject, repeat: Number(repeat) };
}

/** What the ids of a flow's requests begin with. */
export function idStemOf({ subject, repeat, probe = 1 }: FlowSpec): string {
  return `${subject}.${repeat}.${probe > 1 ? `p${probe}-` : ""}`;
}

/** A load balancer routes by the URL's host name. A path in the URL replaces that of each quick request. */
export function forUrl<Spec extends RequestSpec>(url: string, request: Spec): Spec {
  const { pathname, search, host } = new URL(url);
  const path = pathname + search === "/" || request.slow ? request.path : pathname + search;
  return { ...request, path, headers: { ...request.headers, host } };
}
