import type { Step, DisruptionName, VersionStep } from "./disruptions.js";
import type { Explanation } from "./explanation.js";
import type { GatewayRoute, TraefikSettings } from "./gateway.js";
import type { ClusterFacts, Ending, LeftOut, StageTime, TuneAnswer, Unchanged } from "./run-facts.js";
import type {
  CAUSES,
  TrafficEngine,
  Expectation,
  FindingId,
  Lag,
  Settings,
  Stream,
  Trial,
  UserWorkload,
  Waiver,
} from "./trial.js";

/** The content of `result.json`. A program that follows docs/result.md keeps working in later releases. */
export interface RunResult {
  formatVersion: 1;
  /** False when the run was interrupted or broke off. */
  complete: boolean;
  exitCode: number;
  /** How the run ended. It is null if drainlab was killed before it could record that. */
  ending: Ending | null;
  /** The conclusion of `tune`, which decides its exit code. Other commands have none. */
  answer?: TuneAnswer;
  /** When the run started, in ISO 8601. */
  startedAt: string;
  durationMs: number | null;
  /** Where that time went. It is absent from the runs of versions that did not record it. */
  stages?: StageTime[];
  /** Facts about the cluster, or null if the run ended before it had one. */
  cluster: ClusterFacts | null;
  rounds: RoundResult[];
  trials: TrialResult[];
  leftOut?: LeftOut[];
  unchanged?: Unchanged;
  claims: ClaimResult[];
}

export interface ClaimResult {
  id: string;
  statement: string;
  /** The number of the claim's round, or null if the run ended before the claim had one. */
  round: number | null;
  /** Whether the claim is true. It is null if the claim could not be checked, and `evidence` then says why. */
  holds: boolean | null;
  evidence: string;
  /** The time from the start of the claim's deployment to the end of its record. It is absent if it never started. */
  durationMs?: number;
  expected: boolean | "any";
  outcome: Outcome;
  firstAttempt?: FirstAttempt;
}

/** The inconclusive attempt of a trial or claim that `--retry-inconclusive` ran again. */
export interface FirstAttempt {
  round: number | null;
  lost: number;
  reasons: string[];
  suspicion?: Suspicion;
}

/** What would have failed an inconclusive trial if its evidence had been sound. */
export interface Suspicion {
  /** Requests that failed after the disruption had begun. */
  lost: number;
  /** Pods that got SIGKILL, or whose hook failed. */
  badStops: number;
  /** The number of clean repeats that a second attempt needs to pass. */
  repeatsToClear: number;
}

/** A group of trials or claims that ran side by side, and so affected each other's counts. */
export interface RoundResult {
  round: number;
  trials: number;
  claims: number;
  requestsPerSecond: number;
  /** The longest time by which the probe fell behind its schedule. */
  worstProbeDelayMs: number;
  /** The longest delay of a request to a control pod, which is never disrupted. */
  worstControlDelayMs: number;
}

export type Verdict = "pass" | "fail" | "inconclusive";

/** One checker's answer. docs/method.md lists the ids. */
export interface Check {
  id: string;
  /** `pass` means that the checker found nothing against the trial, and `unknown` that evidence is missing. */
  answer: "pass" | "fail" | "unknown";
  /** Why the answer is not `pass`. */
  reasons: string[];
}

export type Outcome = "expected" | "unexpected" | "inconclusive";
export type Cause = (typeof CAUSES)[number] | "overloaded";
/** `observed`: the pod that the request went to is known. `inferred`: the cause follows from timing alone. */
export type Basis = "observed" | "inferred";

export interface TrialResult {
  id: string;
  /** The number of the trial's round, or null if the run ended before the trial had one. */
  round: number | null;
  scenario: string;
  variant: string;
  about: string | null;
  disruption: DisruptionName;
  /** The variant's settings. `pid1` and `onSignal` apply only to the `node` sample app. */
  config: Omit<Settings, "lameDuckSeconds"> & Pick<Trial, "app">;
  /** Present only when you test your own workload. */
  workload?: Omit<UserWorkload, "outline">;
  /** The program that is PID 1 in the container that serves, if drainlab could see it in your own workload's pod. */
  pid1?: string;
  /** Present only if drainlab recognised the server of your own workload. */
  server?: RecognisedServer;
  /** Present only if a fix changes the manifests of your own workload. */
  patch?: Patch;
  /** The time from the start of the trial's deployment to the end of its record. It is absent if it never started. */
  durationMs?: number;
  /** The exit code of the command that `watch` ran. Any code but 0 makes the outcome unexpected. */
  commandExitCode?: number;
  verdict: Verdict;
  /** The answers that decide the verdict, one for each checker that applied. */
  checks: Check[];
  expected: Expectation["verdict"];
  expectedBecause: FindingId[];
  outcome: Outcome;
  /** Why the verdict or the outcome is inconclusive, and what to change. A reason can span several lines. */
  inconclusiveReasons: string[];
  suspicion?: Suspicion;
  firstAttempt?: FirstAttempt;
  /** Evidence that is missing from a trial that failed anyway. */
  caveats: string[];
  /** Limits on the verdict that do not change it. */
  warnings: string[];
  /** What a copy that lost nothing did not test. That makes it inconclusive, unless `--allow-untested` names it. */
  untested?: Waiver[];
  /** Whether the trial was recorded to its end, with no line missing. */
  recordIsWhole: boolean;
  /** The number of repeats that ran to their end. */
  repeats: number;
  /** The number of pods that stopped while requests were reaching them. */
  terminations: number;
  longestOutageMs: number;
  /** Requests per second on each stream. */
  rate: number;
  /** Present only if a lag was injected into the `ingress` path. */
  injectedLag?: Lag;
  /** Present only if traffic went through a gateway. */
  gateway?: GatewayResult;
  streams: StreamResult[];
  /** Present only if the client kept a ledger of jobs. */
  jobs?: JobsResult;
  causes: Partial<Record<Cause, number>>;
  /** The counts of `causes`, split by how each cause is known. The largest comes first. */
  failures: { cause: Cause; basis: Basis; count: number }[];
  /** Present only under `upgrade` and `upgrade+rollback`. */
  upgrade?: UpgradeResult;
  findings: Finding[];
  /** The timings of each pod that was stopped, in order of time. */
  shutdowns: Shutdown[];
  /** What held each pod that outlived its deadline. It is absent if no pod did. */
  stuckPods?: Explanation[];
  byRepeat: RepeatResult[];
  /** How the cluster recovered, for each repeat in which a node went off with a pod of the trial on it. */
  recoveries: Recovery[];
  /** What a pass proves. It is null for any other verdict. */
  proof: Proof | null;
  /** The shell command that runs this trial again, from the folder that the run was started in. */
  command: string;
}

/** What only the gateway's log shows is null for the user's own controller, unless a sample app's log shows it too. */
export interface GatewayResult {
  /** Such as `Traefik 3.7.1` or `ingressclass/nginx`. */
  name: string;
  route: GatewayRoute;
  /** The settings that differ from Traefik's defaults. */
  traefik: TraefikSettings;
  /** The longest that it went on sending requests to a pod whose endpoint was no longer ready. */
  routeLagMs: number | null;
  /** The longest that it took to send a first request to a pod whose endpoint had become ready. */
  registerLagMs: number | null;
  /** The error statuses that the gateway gave in a pod's place, and those that it passed on from the app. */
  ownErrors: Record<string, number> | null;
  appErrors: Record<string, number> | null;
  /** The requests that were answered only because it sent them again. They count as lost. */
  rescued: number | null;
}

/** Its counts leave out the failures that are not the workload's doing, such as those in an overload. */
export interface UpgradeResult {
  /** The old version's settings. The trial's `config` is the new version's. */
  oldConfig: TrialResult["config"];
  /** A request is `unknown` if it can have gone to a pod of either version. */
  lostByVersion: { old: number; new: number; unknown: number };
  /** It has each step that was begun. */
  lostByStep: Partial<Record<VersionStep, number>>;
  /**
   * Present only if old pods lost requests as they stopped, which no change to the new version prevents.
   * `fixed`: the new pods stopped well in the rollback. `not-fixed`: they did not. `untested`: neither was shown.
   */
  newVersion?: "fixed" | "not-fixed" | "untested";
}

export interface RepeatResult {
  repeat: number;
  sent: number;
  lost: number;
  causes: Partial<Record<Cause, number>>;
  /** Whether the repeat can be compared with others: it had a clean baseline and no overload, and ran to its end. */
  isSound: boolean;
}

/** Times count from the pod's deletion, or from the command that stopped its node. A time that was not seen is null. */
export interface ShutdownTimes {
  endpointWithdrawnMs: number | null;
  /** When the last new connection was sent to the pod. */
  routeLagMs: number | null;
  hookStartMs: number | null;
  hookEndMs: number | null;
  /** When the server logged SIGTERM. */
  signalMs: number | null;
  listenerClosedMs: number | null;
  lastAnswerMs: number | null;
  /** When the pod's last container exited. */
  exitMs: number | null;
  goneMs: number | null;
  /** How long the preStop hook ran before the signal. */
  preStopMs: number | null;
  /** The time from the signal to the exit. */
  drainMs: number | null;
  /** The grace period, or the node's shutdown budget if that is shorter. It is null if nothing waits for the pod. */
  graceMs: number | null;
  /** What was left of `graceMs` at the exit. SIGKILL comes just after it ends, or 2 s after if a hook still runs. */
  slackMs: number | null;
}

export interface Shutdown extends ShutdownTimes {
  pod: string;
  node: string | null;
  repeat: number;
  step: Step;
  /** When the shutdown started, in ISO 8601 and by the cluster's clock. */
  startedAt: string;
  exitCode: number | null;
  /** Present only if the server never saw SIGTERM, or showed no sign of it. It then did not drain during `drainMs`. */
  ignoredSignal?: true;
  /** The times that come from the API or from an event, and so can be wrong by a second. */
  toTheSecond: (keyof ShutdownTimes)[];
}

/** Times count from the command that stopped the node. A time that was not seen before the repeat ended is null. */
export interface Recovery {
  repeat: number;
  node: string;
  nodeOffMs: number | null;
  nodeUnknownMs: number | null;
  /** When the last endpoint of a pod on that node stopped being ready. */
  endpointsGoneMs: number | null;
  /** When the last request that failed was sent, or 0 if none failed. */
  trafficCleanMs: number | null;
  /** When the `out-of-service` taint was applied. With that taint, `podsGoneMs` is when the node's pods were gone. */
  taintedMs: number | null;
  podsGoneMs: number | null;
  /** The number of conntrack entries that still led to dead pods once traffic was clean. drainlab deleted them. */
  staleRoutes: number | null;
}

export interface StreamResult extends Stream {
  engine: TrafficEngine;
  sent: number;
  ok: number;
  /** Failed requests by error: an HTTP status, `CLOSED`, `TRUNCATED`, `TIMEOUT`, `RESCUED` or a code such as `ECONNRESET`. */
  errors: Record<string, number>;
  /** What a client notices and loses nothing by, such as `REFUSED_STREAM` or a close with `1001`. */
  notLost?: Record<string, number>;
  /** The longest time that it took to open a stream in place of one that had ended. */
  reconnectMs?: number;
}

/** It counts all jobs of every repeat, with those of the warm-up. */
export interface JobsResult {
  enqueued: number;
  /** Never finished, although the client waited for the queue to deliver them again. */
  lost: number;
  /** Begun several times, and finished once. */
  restarted: number;
  doneTwice: number;
  /** Not finished when the client ended without saying that the queue had settled. */
  unsettled: number;
  /** How many a pod was working on when it was told to stop. */
  heldAtSignal: number;
}

export interface Finding {
  id: FindingId;
  severity: "error" | "warning";
  /** Only under `upgrade+rollback`, where each step has findings of its own. */
  step?: VersionStep;
  /** What happened. Here and in `fix`, any lines after the first are quoted output or code. */
  message: string;
  fix: string;
  /** The code in `fix`, in pieces that each go to one place. It is absent if the fix is only advice. */
  changes?: Change[];
}

export interface Change {
  /** A phrase such as `in the pod's spec` or `in nginx.conf`. */
  where: string;
  code: string;
}

/** Every change to the manifests that the findings of a trial ask for, as one strategic merge patch. */
export interface Patch {
  /** Its name in the run's folder. */
  file: string;
  text: string;
  /** False if a fix also needs a change that no patch can make, such as one to the server's code. */
  isEnough: boolean;
  /** Present if the variant has patches or settings of its own, which have to be applied before this one. */
  goesOnTop?: boolean;
}

export interface RecognisedServer {
  /** Such as `nginx` or `php-fpm`. docs/servers.md lists the ids. */
  id: string;
  name: string;
  /** A phrase that completes "Recognised by", such as ``its process `nginx` ``. */
  by: string;
}

export interface Proof {
  /**
   * What the traffic was, such as `gRPC over TLS`. It is empty if only the stopping of the pods was tested. A result
   * of the first release lacks it, and covers HTTP/1.1.
   */
  covers?: string[];
  /** Requests that stopping pods were working on when they got their signal, over all terminations. */
  inFlightAtSignal: number;
  /** How many of those requests drainlab kept in flight by holding back their end. */
  heldAtSignal?: number;
  /** The duration of the longest request in flight that drainlab did not hold. */
  longestRequestMs: number;
  /** With 95% confidence, the chance that one repeat loses a request is below this. It is 1 if any repeat lost one. */
  lossChanceBelow: number;
  /** Phrases that complete "Not tested: …". */
  untested: string[];
}
