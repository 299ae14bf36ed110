/** A change to the manifests of the user's workload. It says what is wanted, and not how a patch has to write it. */
export type Edit = ContainerEdit | BehindEdit | WorkloadEdit;

/** The hook of the container that the serving one passes requests to: a wait, and then perhaps a shell script. */
export interface BehindEdit {
  kind: "hook-behind";
  container: string;
  seconds: number;
  script?: string;
}

/** These are for the container that serves. */
export type ContainerEdit =
  /** The preStop hook waits. That replaces a sleep, and goes before a hook that does more, unless it `replacesHook`. */
  | { kind: "wait"; seconds: number; replacesHook?: boolean }
  /** The preStop hook ends with this shell script, after any wait. */
  | { kind: "hook-script"; script: string }
  /** Appends to `args`, or to `command` if the manifest has only that, or to the script of `sh -c`. */
  | { kind: "args"; args: string[] }
  /** Puts `exec` before the last command of `sh -c`. */
  | { kind: "exec" };

export type WorkloadEdit =
  | { kind: "grace"; seconds: number }
  | { kind: "min-ready"; seconds: number }
  | { kind: "replicas"; count: number }
  /** A rollout has a new pod ready before it stops an old one. */
  | { kind: "surge" }
  /** The pods go to different nodes. */
  | { kind: "spread" }
  /** A PodDisruptionBudget lets one pod be evicted at a time. */
  | { kind: "budget" };
