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
  /** Sets the disruption off, and returns the UIDs of the pods that it is to stop. */
  inject(target: DisruptionTarget): Promise<string[]>;
  settled(target: DisruptionTarget, victims: string[]): Promise<Settlement>;
}
