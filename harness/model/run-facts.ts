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

export type Stage = "cluster" | "images" | "deploy" | "prepare" | "traffic" | "restore" | "judge" | "clean-up";

/** What one stage of a run took, over all repeats of its round. */
export interface StageTime {
  stage: Stage;
  /** Absent for a stage that belongs to no round. */
  round?: number;
  durationMs: number;
  /** The CPU time of everything on the machine that drainlab ran on, summed over its cores. */
  machineCpuMs: number;
  /** The share of that which drainlab's own process took. */
  ownCpuMs: number;
}

/** What `tune` concluded from all of its trials. It decides the exit code of a run that finished. */
export interface TuneAnswer {
  exitCode: number;
  reason: string;
  /** The YAML that it recommends, with any secret in a hook redacted. It is absent if it recommends nothing. */
  patch?: string;
}

/** A trial that would be unsafe on this cluster, or could not be decided there. It has no verdict. */
export interface LeftOut extends Pick<Trial, "id" | "scenario" | "variant" | "disruption"> {
  reason: string;
}

/** The services that `--changed` did not pick. */
export interface Unchanged {
  since: string;
  services: string[];
}

/** How long the trials of a plan take on a running cluster. */
export interface Estimate {
  rounds: number;
  /** If each pod is ready at once, and exits soon after its signal. */
  seconds: number;
  /** If each pod uses its whole grace period. */
  mostSeconds: number;
}
