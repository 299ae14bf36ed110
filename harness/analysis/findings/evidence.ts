import type { LintFinding } from "../../model/lint-finding.js";
import type { Finding } from "../../model/result.js";
import type { Lag, Settings, Trial } from "../../model/trial.js";
import type { Settlement } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";
import { counted } from "../../text/quantities.js";
import type { Failure } from "../causes/explain.js";
import type { Exit, Termination } from "../facts/terminations.js";
import type { Measured } from "../measures/shutdown.js";

/** What happened in a trial, less whatever an overload could explain. */
export interface Evidence {
  app: Trial["app"];
  /** What the user's manifests show. */
  lint: LintFinding[];
  settings: Settings;
  lag?: Lag;
  maxErrors: number;
  terminations: Termination[];
  shutdowns: Measured[];
  settlements: Settlement[];
  /** The failures that count against the workload. */
  losses: Failure[];
  /** The lost requests that had a connection of their own, and so were routed when they were sent. */
  freshLosses: Request[];
}

/** A finding is an error unless it says otherwise. */
export type Rule = (
  evidence: Evidence,
) => (Pick<Finding, "message" | "fix"> & Partial<Pick<Finding, "severity">>) | undefined;

export const isOutOfMemory = ({ reason }: Exit): boolean => reason === "OOMKilled";

export function share(some: Termination[], all: Termination[]): string {
  return `${some.length} of ${counted(all.length, "pod")}`;
}
