import type { Step, DisruptionName } from "./disruptions.js";
import type { Explanation } from "./explanation.js";
import type { TuneAnswer, ClusterFacts, Ending, LeftOut } from "./run-facts.js";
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

/** The shape of `result.json`. Users' scripts rely on it: add fields, but never rename or remove one. */
export interface RunResult {
  formatVersion: 1;
  /** False when the run was interrupted or broke off. */
  complete: boolean;
  exitCode: number;
  /** Null when the process was killed before it could say how the run ended. */
  ending: Ending | null;
  /** Only for `tune`, whose exit code follows from it. */
  answer?: TuneAnswer;
  /** ISO 8601. */
  startedAt: string;
  durationMs: number | null;
  /** Null when the run ended before it had a cluster. */
  cluster: ClusterFacts | null;
  rounds: RoundResult[];
  trials: TrialResult[];
  leftOut?: LeftOut[];
  claims: ClaimResult[];
}

export interface ClaimResult {
  id: string;
  statement: string;
  /** Null when the run ended before the claim was given a round. */
  round: number | null;
  /** Null when it could not be checked, and the evidence then says why. */
  holds: boolean | null;
  evidence: string;
  expected: boolean | "any";
  outcome: Outcome;
  firstAttempt?: FirstAttempt;
}

/** Only where `--retry-inconclusive` ran a trial or claim once more. Its other fields are those of the second attempt. */
export interface FirstAttempt {
  round: number | null;
  lost: number;
  reasons: string[];
  suspicion?: Suspicion;
}

/** What would have failed an inconclusive trial, had a doubt not stood in the way. */
export interface Suspicion {
  /** Requests that failed after the disruption had begun. */
  lost: number;
  /** Pods that got SIGKILL, or whose hook failed. */
  badStops: number;
  /** The clean repeats that a second attempt needs for a pass. */
  repeatsToClear: number;
}

/** Trials that run side by side affect each other's counts, so reports say how they ran. */
export interface RoundResult {
  round: number;
  trials: number;
  claims: number;
  requestsPerSecond: number;
  /** How far the probe fell behind its schedule at worst. */
  worstProbeDelayMs: number;
  /** How much longer than it should the slowest request to an undisrupted control pod took. */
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
  /** Null when the run ended before the trial was given a round. */
  round: number | null;
  scenario: string;
  variant: string;
  about: string | null;
  disruption: DisruptionName;
  /** `pid1` and `onSignal` apply only to the `node` app. */
  config: Omit<Settings, "lameDuckSeconds"> & Pick<Trial, "app">;
  /** Only for the user's own workload. */
  workload?: UserWorkload;
  /** Of the command that `watch` ran. Any but 0 makes the outcome unexpected. */
  commandExitCode?: number;
  verdict: Verdict;
  /** The answers that decide the verdict, one for each checker that applied. */
  checks: Check[];
  expected: Expectation["verdict"];
  expectedBecause: FindingId[];
  outcome: Outcome;
  /** What is missing and what to change. A reason may span lines and hold a pod's log. Empty unless the verdict or the outcome is inconclusive. */
  inconclusiveReasons: string[];
  suspicion?: Suspicion;
  firstAttempt?: FirstAttempt;
  /** The same kind of gaps, where the trial failed regardless of them. */
  caveats: string[];
  /** What limits the verdict without standing in its way. */
  warnings: string[];
  /** What a copy that lost nothing left untested. The trial is inconclusive for that alone, or passes by `--allow-untested`. */
  untested?: Waiver[];
  /** The trial was recorded to its end, and no line of that is missing. */
  recordIsWhole: boolean;
  /** Repeats that ran to their end. */
  repeats: number;
  /** Pods that stopped while our streams were reaching them. */
  terminations: number;
  longestOutageMs: number;
  /** Requests a second on each stream. */
  rate: number;
  /** Only where the `ingress` path was made to lag. */
  injectedLag?: Lag;
  streams: StreamResult[];
  causes: Partial<Record<Cause, number>>;
  /** The same counts, split by how each cause is known. The largest comes first. */
  failures: { cause: Cause; basis: Basis; count: number }[];
  findings: Finding[];
  /** One for each pod that was stopped, in the order of time. */
  shutdowns: Shutdown[];
  /** What held each pod that outlived its deadline, where any did. */
  stuckPods?: Explanation[];
  byRepeat: RepeatResult[];
  /** One for each repeat in which the node went off with a pod of the trial on it. */
  recoveries: Recovery[];
  /** What a pass proves. Null for any other verdict. */
  proof: Proof | null;
  /** The shell command that runs this trial again, from the folder that the run was started in. */
  command: string;
}

export interface RepeatResult {
  repeat: number;
  sent: number;
  lost: number;
  causes: Partial<Record<Cause, number>>;
  /** It ran to its end, after a clean baseline and with no overload, so that its numbers can be compared. */
  isSound: boolean;
}

/** Times count from the pod's deletion, or from the command that stopped its node. Null is what was not seen. */
export interface ShutdownTimes {
  endpointWithdrawnMs: number | null;
  /** Until the last new connection was sent to it. */
  routeLagMs: number | null;
  hookStartMs: number | null;
  hookEndMs: number | null;
  /** When the server logged SIGTERM. */
  signalMs: number | null;
  listenerClosedMs: number | null;
  lastAnswerMs: number | null;
  /** Of its last container. */
  exitMs: number | null;
  goneMs: number | null;
  /** The rest are lengths. The hook's, up to the signal. */
  preStopMs: number | null;
  /** From the signal to the exit. */
  drainMs: number | null;
  /** The grace period, or the node's shutdown budget where that is shorter. Null where nothing waits for the pod. */
  graceMs: number | null;
  /** What was left of that at the exit. SIGKILL comes a little after it has run out, and 2 s after for a hook that still runs. */
  slackMs: number | null;
}

export interface Shutdown extends ShutdownTimes {
  pod: string;
  node: string | null;
  repeat: number;
  step: Step;
  /** ISO 8601, by the cluster's clock. */
  startedAt: string;
  exitCode: number | null;
  /** The times that rest on the API's or an event's word, and so can be a second out. */
  toTheSecond: (keyof ShutdownTimes)[];
}

/** Times count from the command that stopped the node. Null is what was not seen before the repeat ended. */
export interface Recovery {
  repeat: number;
  node: string;
  nodeOffMs: number | null;
  nodeUnknownMs: number | null;
  /** Until no endpoint of a pod on that node was ready. */
  endpointsGoneMs: number | null;
  /** Until the last request that failed was sent, or 0 if none failed. */
  trafficCleanMs: number | null;
  /** With the `out-of-service` taint: until it was applied, and until the objects of the node's pods were gone. */
  taintedMs: number | null;
  podsGoneMs: number | null;
  /** conntrack entries that still led to the dead pods once traffic was clean. They were deleted. */
  staleRoutes: number | null;
}

export interface StreamResult extends Stream {
  engine: TrafficEngine;
  sent: number;
  ok: number;
  /** By HTTP status, `ECONNRESET`, `CLOSED`, `ECONNREFUSED`, `EHOSTUNREACH`, `TRUNCATED`, `TIMEOUT` or another system code. */
  errors: Record<string, number>;
}

export interface Finding {
  id: FindingId;
  severity: "error" | "warning";
  /** The lines after the first, here and in `fix`, are quoted output or code. */
  message: string;
  fix: string;
}

export interface Proof {
  /** Requests that stopping pods were working on when they got their signal, over all terminations. */
  inFlightAtSignal: number;
  /** Those of them that drainlab kept in flight, by holding back their end. */
  heldAtSignal?: number;
  /** The longest of the others. */
  longestRequestMs: number;
  /** With 95% confidence, the chance that one repeat loses a request is below this. It is 1 if any did. */
  lossChanceBelow: number;
  /** Phrases that complete "Not tested: …". */
  untested: string[];
}
