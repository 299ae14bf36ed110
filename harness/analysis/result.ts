import type { ClusterFacts, Ending } from "../record/run-file.js";
import type { App, DisruptionName, Expectation, FindingId, Settings, Stream } from "../scenario/trial.js";

/** The shape of `result.json`. Users' scripts rely on it: add fields, but never rename or remove one. */
export interface RunResult {
  formatVersion: 1;
  /** False when the run was interrupted or broke off. */
  complete: boolean;
  exitCode: number;
  /** Null when the process was killed before it could say how the run ended. */
  ending: Ending | null;
  /** ISO 8601. */
  startedAt: string;
  durationMs: number | null;
  /** Null when the run ended before it had a cluster. */
  cluster: ClusterFacts | null;
  rounds: RoundResult[];
  trials: TrialResult[];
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
export type Outcome = "expected" | "unexpected" | "inconclusive";
export type Cause = "overloaded" | "unexplained";

export interface TrialResult {
  id: string;
  /** Null when the run ended before the trial was given a round. */
  round: number | null;
  scenario: string;
  variant: string;
  about: string | null;
  disruption: DisruptionName;
  /** `pid1` and `onSignal` apply only to the `node` app. */
  config: Omit<Settings, "lameDuckSeconds"> & { app: App };
  verdict: Verdict;
  expected: Expectation["verdict"];
  expectedBecause: FindingId[];
  outcome: Outcome;
  /** What is missing and what to change. A reason may span lines and hold a pod's log. Empty unless the outcome is inconclusive. */
  inconclusiveReasons: string[];
  /** The same kind of gaps, where the trial failed regardless of them. */
  caveats: string[];
  /** Repeats that ran to their end. */
  repeats: number;
  /** Pods that stopped while our streams were reaching them. */
  terminations: number;
  longestOutageMs: number;
  streams: StreamResult[];
  causes: Partial<Record<Cause, number>>;
  findings: Finding[];
  /** One for each repeat in which the node went off with a pod of the trial on it. */
  recoveries: Recovery[];
  /** What a pass proves. Null for any other verdict. */
  proof: Proof | null;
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
  engine: "undici";
  sent: number;
  ok: number;
  /** By HTTP status, `ECONNRESET`, `CLOSED`, `ECONNREFUSED`, `EHOSTUNREACH`, `TRUNCATED`, `TIMEOUT` or another system code. */
  errors: Record<string, number>;
}

export interface Finding {
  id: FindingId;
  severity: "error" | "warning";
  message: string;
  fix: string;
}

export interface Proof {
  /** Requests that stopping pods were working on when they got their signal, over all terminations. */
  inFlightAtSignal: number;
  /** The longest of those. */
  longestRequestMs: number;
  /** With 95% confidence, the chance that one repeat loses a request is below this. It is 1 if any did. */
  lossChanceBelow: number;
  /** Phrases that complete "Not tested: …". */
  untested: string[];
}
