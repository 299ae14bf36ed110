import type { V1Node } from "@kubernetes/client-node";
import type { Cluster } from "../cluster/cluster.js";
import type { Trial } from "../model/trial.js";
import type { TrialInput } from "../plan/inputs.js";
import type { NodeAction, Settlement } from "../record/entries.js";
import type { Gateway } from "../workloads/gateway/shared/gateway.js";
import type { Workload, WorkloadSpec } from "../workloads/workload.js";

/** The worker that a round drains or powers off. */
export interface VictimNode {
  cluster: Cluster;
  name: string;
  /** Returns its Node object as it is now. */
  object(): V1Node | undefined;
  /** Writes to the round's record. */
  record(action: NodeAction): void;
  signal: AbortSignal;
}

export interface DisruptionTarget extends WorkloadSpec, Workload {
  cluster: Cluster;
  trial: Trial;
  gateway?: Gateway;
  /** The nodes on which stale conntrack entries may be deleted. */
  probeNodes: string[];
  node: VictimNode;
  /** Whether no request has failed for a while, and none is overdue. */
  trafficIsClean(): boolean;
  /** Says that the victims are dead and withdrawn. After the last step, no more slow requests are then sent. */
  windDown(): Promise<void>;
  signal: AbortSignal;
}

/** What a disruption does once for all the trials of a round. Each change is journalled, so that it can be undone. */
export interface NodePart {
  /** Runs before any pod is picked as a victim. If the node cannot be disrupted this way, it returns the reason. */
  prepare?(node: VictimNode): Promise<string | undefined>;
  inject(node: VictimNode, trials: Trial[]): Promise<void>;
  /** Runs while the trials wait for their own pods. */
  settled?(node: VictimNode): Promise<void>;
}

/** One way to stop pods. */
export interface Disruption {
  node?: NodePart;
  /** How long it may take to settle. */
  deadlineSeconds(trial: Trial, input?: TrialInput): number;
  /** The UIDs of the pods that it is to stop. */
  victims(target: DisruptionTarget): string[];
  /** If it cannot be carried out, it returns the reason. So does `restore`. */
  inject?(target: DisruptionTarget, victims: string[]): Promise<string | void>;
  settled(target: DisruptionTarget, victims: string[]): Promise<Settlement>;
  /** Puts the workload back as it was, before another repeat. */
  restore?(target: DisruptionTarget, victims: string[]): Promise<string | void>;
}

export const unfinished = (detail: string): Settlement => ({ outcome: "unfinished", detail });
