/** The parts of a scenario that depend on its workload. */
import { LIMITS, type Range } from "../../input/limits.js";
import type { Cause } from "../../model/result.js";
import type { Measures } from "../answer/measures.js";

export interface Change {
  set?: Record<string, unknown>;
  patches?: object[];
  disruptions?: string[];
}

export interface Plan {
  workload?: object;
  traffic?: Record<string, unknown>;
  disruptions?: string[];
  /** What both variants have. */
  defaults?: Record<string, unknown>;
  broken: Change;
  fixed: Change;
  notes: string[];
  /** What the command needs after the scenario's file. */
  flags?: string[];
}

/** The incident to reproduce. */
export interface Target extends Measures {
  cause: Cause;
  /** The lag that the scenario injects. */
  routeLagSeconds: number;
}

export const clamped = (value: number, { min, max }: Range): number => Math.min(max, Math.max(min, value));

export const lagOf = (seconds: number): string => `${clamped(seconds, LIMITS.lagSeconds)}s`;

export const inContainer = (fields: object): object => ({ spec: { template: { spec: { containers: [fields] } } } });

/** A power cut is survived by no setting of a pod. */
export const NODE_LOSS: Pick<Plan, "broken" | "fixed"> = {
  broken: { disruptions: ["power-cut"] },
  fixed: { disruptions: ["drain"] },
};
