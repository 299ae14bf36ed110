import type { Api } from "../cluster/api.js";
import type { NamespaceView } from "../observe/namespace.js";
import type { Settlement } from "../record/entries.js";
import type { Trial } from "../scenario/trial.js";

export interface DisruptionTarget {
  api: Api;
  trial: Trial;
  namespace: string;
  view: NamespaceView;
  signal: AbortSignal;
}

/** One way to stop pods. */
export interface Disruption {
  /** How long `settled` may wait. */
  deadlineSeconds(trial: Trial): number;
  /** The UIDs of the pods that it is to stop. */
  victims(target: DisruptionTarget): string[];
  inject(target: DisruptionTarget): Promise<void>;
  /** Whether the pods that it makes the cluster start are ready. */
  hasStartedPods(target: DisruptionTarget, victims: string[]): boolean;
  settled(target: DisruptionTarget, victims: string[]): Promise<Settlement>;
}
