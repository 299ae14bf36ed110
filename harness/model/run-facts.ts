import type { Trial } from "./trial.js";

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
