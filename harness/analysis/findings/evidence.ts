import type { Settlement } from "../../record/entries.js";
import type { Settings } from "../../scenario/trial.js";
import type { Request } from "../requests.js";
import type { Finding } from "../result.js";
import type { Exit, Termination } from "../terminations.js";
import { counted } from "../../quantities.js";

/** What happened in a trial, less whatever an overload could explain. */
export interface Evidence {
  settings: Settings;
  terminations: Termination[];
  settlements: Settlement[];
  /** The lost requests that had a connection of their own, and so were routed when they were sent. */
  freshLosses: Request[];
}

export type Rule = (evidence: Evidence) => Omit<Finding, "id" | "severity"> | undefined;

export const isOutOfMemory = ({ reason }: Exit): boolean => reason === "OOMKilled";

export function share(some: Termination[], all: Termination[]): string {
  return `${some.length} of ${counted(all.length, "pod")}`;
}
