import type { ClusterSpec } from "../model/cluster-spec.js";
import type { ClusterFacts, Ending, LeftOut, StageTime, TuneAnswer, Unchanged } from "../model/run-facts.js";
import type { Trial } from "../model/trial.js";

export const RECORD_VERSION = 1;

export interface RoundPlan {
  round: number;
  /** Relative to `record/`. */
  folder: string;
  /** `repeat` is set for a second attempt that needs more repeats than the trial asks for. */
  trials: { id: string; folder: string; repeat?: number }[];
  /** A round has trials or claims, never both. */
  claims?: { id: string; folder: string }[];
  /** The folders of the undisrupted control pods. */
  controls: string[];
  requestsPerSecond: number;
}

/** `record/run.json`. It is rewritten as the run learns more, and is valid at any point. */
export interface RunFile {
  formatVersion: typeof RECORD_VERSION;
  runId: string;
  startedAtMs: number;
  endedAtMs: number | null;
  versions: { drainlab: string; node: string };
  options: { parallel: number | null; cluster?: ClusterSpec };
  /** The arguments, without secrets and the flags that pick trials or the output folder. No `name` means `run`. */
  command?: { name?: "verify" | "watch" | "tune"; sources: string[]; flags: string[] };
  trials: Trial[];
  leftOut?: LeftOut[];
  unchanged?: Unchanged;
  /** The ids of the claims. */
  claims?: string[];
  cluster: ClusterFacts | null;
  rounds: RoundPlan[];
  stages?: StageTime[];
  answer?: TuneAnswer;
  ending: Ending | null;
}
