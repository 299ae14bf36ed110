/** What the harness and the probe say to each other, as lines of JSON over one port-forward. No test traffic goes this way. */
import type { ProtocolName } from "../model/protocols.js";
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
  /** Whether a sample app holds some requests open. */
  holds: boolean;
  slowRequestSeconds?: number;
  engine?: TrafficEngine;
  /** For the user's own workload, in place of a sample app's. */
  requests?: UserRequest[];
  /** For a copy whose pods are to get a signal. */
  holding?: Holding;
  /** The probe that gets this sends the `url` stream, and no other. */
  url?: string;
  /** The number of the probe that gets this. */
  probe?: number;
}

/** `workMs` is how long it took before the warm-up, and `isUnframed` whether that answer had no length. */
export type UserRequest = RequestSpec & { workMs: number; index?: number; isUnframed?: boolean };

export interface PodAddress {
  pod: string;
  host: string;
  port: number;
}

/** The user's pods. Those of a sample app are left out, since they log what becomes of them. */
export interface UserPods {
  serving: PodAddress[];
  stopping: PodAddress[];
}

/** How a server lets a quick request be held in flight. */
export interface HoldMethod {
  /** Undefined if it allows neither. */
  kind: Exclude<HoldKind, "slow"> | undefined;
  /** It answers nothing else meanwhile. */
  isSerial: boolean;
}

/** Times count from when a pod is seen to be stopping. */
export interface Holding extends HoldMethod {
  /** The earliest that its signal can come. */
  signalMs: number;
  /** Whether it does come then. A hook that does more than sleep can take any longer. */
  isExact: boolean;
  graceMs: number;
  /** How late the `ingress` path drops it. */
  routeLagMs: number;
}

/** What became of one request outside the counts. */
export interface Tried {
  error?: string;
  location?: string;
  connected: boolean;
  isUnframed?: boolean;
  tookMs: number;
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
  /** Of the requests that count. */
  sent: number;
  failed: number;
}

export function mergeStatuses(statuses: FlowStatus[]): FlowStatus {
  const sumOf = (key: "openWarmUpRequests" | "sent" | "failed"): number =>
    statuses.reduce((sum, it) => sum + it[key], 0);
  return {
    repeat: statuses[0]?.repeat ?? 0,
    warm: statuses.every(({ warm }) => warm),
    clean: statuses.every(({ clean }) => clean),
    lagging: statuses.some(({ lagging }) => lagging),
    ...{ openWarmUpRequests: sumOf("openWarmUpRequests"), sent: sumOf("sent"), failed: sumOf("failed") },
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
  /** To `address:port`, or to a URL's origin. */
  sendOnce(this: void, origin: string, request: RequestSpec, protocol?: ProtocolName): Promise<Tried>;
  /** At `address:port`, outside the counts. */
  tryHolding(this: void, origin: string, request: UserRequest, protocol?: ProtocolName): Promise<HoldMethod>;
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
  /** Whole lines from a byte offset on. */
  read(this: void, log: Log, offset: number): { text: string; offset: number; more: boolean };
}

export function requestId(subject: string, repeat: number, count: number): string {
  return `${subject}.${repeat}.${count}`;
}

/** What the ids of a flow's requests begin with. */
export function idStemOf({ subject, repeat, probe = 1 }: FlowSpec): string {
  return `${subject}.${repeat}.${probe > 1 ? `p${probe}-` : ""}`;
}

/** An edge goes by the URL's own host name. A path in the URL takes the place of the quick requests'. */
export function forUrl<Spec extends RequestSpec>(url: string, request: Spec): Spec {
  const { pathname, search, host } = new URL(url);
  const path = pathname + search === "/" || request.slow ? request.path : pathname + search;
  return { ...request, path, headers: { ...request.headers, host } };
}

export function parseRequestId(id: string): { subject: string; repeat: number } {
  const [subject = "", repeat] = id.split(".");
  return { subject, repeat: Number(repeat) };
}
