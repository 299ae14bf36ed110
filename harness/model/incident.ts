/** What `drainlab diagnose --json` prints. docs/diagnose.md promises its fields to programs. */
import type { Cause } from "./result.js";

export type LogFormat =
  "ingress-nginx" | "nginx" | "traefik-json" | "traefik-common" | "envoy" | "envoy-json" | "istio" | "alb";

/** Lines of one kind that gave no request. Their text is never kept, since it can hold a client's data. */
export interface UnreadLines {
  /** `message`: the gateway's own messages. `unknown`: anything else. */
  kind: "message" | "unknown";
  /** Such as "nginx's error log", or "it ends before the status". */
  reason: string;
  count: number;
  /** The first few. `shape` is the start of the line, with `a` for each word and `0` for each number. */
  examples: { file: string; line: number; shape: string }[];
}

/** What was read, whatever `--service`, `--since` and `--until` then left out. */
export interface LogSummary {
  files: string[];
  formats: LogFormat[];
  /** Empty lines are not counted. */
  lines: number;
  requests: number;
  unread: UnreadLines[];
}

/** Failures that have the same explanation. */
export interface FailureGroup {
  /** It is `unexplained` unless the evidence allows just one cause. */
  cause: Cause;
  basis: "inferred";
  /** The causes that the evidence cannot tell apart. It is empty if `cause` is known, or if none fits. */
  candidates: Cause[];
  /** Whether they belong to a pod's stop, to a pod's start, to neither, or to one of the two. */
  belongsTo: "stop" | "start" | "stop-or-start" | "neither";
  /** Requests whose client got an error. */
  failed: number;
  /** Requests that failed in this way, and that a retry then rescued. */
  rescued: number;
  /** The count of `failed` by the status that the client got. */
  statuses: Record<string, number>;
  /** One or two sentences: what the log shows, and why that is this cause. */
  why: string;
  /** What to change. It is null if the cause is not known. */
  fix: string | null;
}

export interface RouteLag {
  seconds: number;
  /** A lower bound has `why`. */
  is: "measured" | "lower-bound";
  why?: string;
}

/** One pod, which the log knows by its address. Times are ISO 8601, in UTC. */
export interface IncidentPod {
  service: string;
  address: string;
  /** Known only from events or pods. */
  name: string | null;
  /** Whether its first request came after the log began, and whether it stopped before the log ended. */
  started: boolean;
  stopped: boolean;
  requests: number;
  firstRequestAt: string;
  firstAnswerAt: string | null;
  /** When it was told to stop. Known only from events or pods. */
  deletedAt: string | null;
  /** When the last request was sent to it. */
  lastRequestAt: string;
  lastAnswerAt: string | null;
  /** When its connections were cut. */
  cutAt: string | null;
  /** How long requests still came after it was told to stop. It is null if nothing shows that. */
  routeLag: RouteLag | null;
  failed: number;
  rescued: number;
  causes: Partial<Record<Cause, number>>;
}

/** Failures of one kind that ended at about one time, for the timeline. */
export interface FailureMark {
  /** When they failed, in ms since the epoch, and when the first of them was sent. */
  atMs: number;
  sentAtMs: number;
  /** An index into `pods`, or null if they went to no pod. */
  pod: number | null;
  /** An index into `failures`. */
  group: number;
  failed: number;
  rescued: number;
}

/** A stretch of one service's log in which pods stopped or started, such as one rollout, or in which requests failed. */
export interface Episode {
  service: string;
  fromMs: number;
  toMs: number;
  /** Indexes into `pods`: those that stopped, started or failed in it, and then some that served throughout. */
  pods: number[];
  failed: number;
  rescued: number;
  marks: FailureMark[];
}

/** Evidence that was missing. */
export interface Wanted {
  /** What it would settle, as a sentence. */
  settles: string;
  /** What to do, as a sentence that leads to `command`. */
  how: string;
  command: string | null;
}

export interface Reproduction {
  file: string;
  /** The cause with which `broken` is to fail. */
  cause: Cause;
  /** `manifests`, or a sample app that behaves alike. */
  workload: "manifests" | "sample";
  /** What `fixed` changes, and what the scenario had to assume. One sentence each. */
  notes: string[];
  command: string;
}

export interface Incident {
  /** The first and last request that was examined. */
  from: string;
  to: string;
  /** The gateway's names for the services that were examined, with the most failures first. */
  services: { name: string; requests: number; failed: number; rescued: number }[];
  requests: number;
  /** Requests whose client got a status from 500 up, or a cut answer, or gave up on a pod that had stopped. */
  failed: number;
  /** Of `failed`, those that belong to a pod's stop or start. */
  failedAtStopOrStart: number;
  /** Requests that ended well only because the gateway tried again. They are not among `failed`. */
  rescued: number;
  /** The count of `failed` by cause. */
  causes: Partial<Record<Cause, number>>;
  /** The longest of the pods' route lags. It is null if no pod shows one. */
  routeLagSeconds: number | null;
  routeLagIs: RouteLag["is"] | null;
  /** The most failures come first. */
  failures: FailureGroup[];
  /** In order of their first request. */
  pods: IncidentPod[];
  wanted: Wanted[];
  /** Limits of this answer, and evidence that could not be used. One or two sentences each. */
  notes: string[];
  /** It is null if no failure belongs to a stop or start. */
  reproduction: Reproduction | null;
  log: LogSummary;
}

/** What the reports show. */
export interface Diagnosed {
  incident: Incident;
  /** At most 20, which are those with the most failures at stops and starts, in order of time. */
  episodes: Episode[];
  /** How many more episodes there were. */
  episodesLeftOut: number;
}
