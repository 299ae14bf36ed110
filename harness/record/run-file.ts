import type { ClusterSpec } from "../scenario/cluster-spec.js";
import type { Trial } from "../scenario/trial.js";

export const RECORD_VERSION = 1;

export interface ClusterFacts {
  /** Only for a user's cluster, of which most of the rest is `unknown`. */
  context?: string;
  kubernetesVersion: string;
  runtime: string;
  proxyMode: string;
  cni: string;
  engine: string;
  nodeImage: string;
  nodes: number;
  cores: number;
  /** The workers' budget for a graceful node shutdown, and its tail for critical pods. */
  shutdownGraceSeconds?: number;
  shutdownGraceCriticalSeconds?: number;
}

export type Ending =
  | { kind: "finished" }
  | { kind: "interrupted"; signal: string; exitCode: number }
  | { kind: "broke-off"; message: string; exitCode: number };

/** What `tune` concluded from all of its trials. It decides the exit code of a run that finished. */
export interface TuneAnswer {
  exitCode: number;
  reason: string;
}

/** A trial of a shipped scenario that this cluster was not given. It has no verdict. */
export interface LeftOut extends Pick<Trial, "id" | "scenario" | "variant" | "disruption"> {
  reason: string;
}

export interface RoundPlan {
  round: number;
  /** Relative to `record/`. */
  folder: string;
  /** `repeat` is that of a second attempt that needs more than the trial's own. */
  trials: { id: string; folder: string; repeat?: number }[];
  /** A round has trials or claims, never both. */
  claims?: { id: string; folder: string }[];
  /** The folders of the undisrupted control pods. */
  controls: string[];
  requestsPerSecond: number;
}

/** `record/run.json`. It is rewritten as the run learns more, so it is whole at any point. */
export interface RunFile {
  formatVersion: typeof RECORD_VERSION;
  runId: string;
  startedAtMs: number;
  endedAtMs: number | null;
  versions: { drainlab: string; node: string };
  options: { parallel: number | null; cluster?: ClusterSpec };
  /** What the command was given, less secrets and the flags that pick trials or say where the results go. With no `name`, it was `run`. */
  command?: { name?: "verify" | "watch" | "tune"; sources: string[]; flags: string[] };
  trials: Trial[];
  leftOut?: LeftOut[];
  /** The ids of the claims. */
  claims?: string[];
  cluster: ClusterFacts | null;
  rounds: RoundPlan[];
  answer?: TuneAnswer;
  ending: Ending | null;
}
