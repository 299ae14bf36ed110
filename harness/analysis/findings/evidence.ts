import type { Finding } from "../../model/result.js";
import type { Settings, Trial } from "../../model/trial.js";
import { counted } from "../../text/quantities.js";
import type { Examined } from "../causes/excuses.js";
import { overloadAround } from "../facts/overload-spans.js";
import type { Exit, Termination } from "../facts/termination.js";

export interface Evidence extends Pick<Examined, "trial" | "terminations" | "shutdowns" | "settlements" | "losses"> {
  app: Trial["app"];
  settings: Settings;
}

/** What happened in a trial, without whatever an overload could explain. */
export function evidenceOf({ trial, terminations, shutdowns, settlements, losses, overloads }: Examined): Evidence {
  return {
    trial,
    app: trial.app,
    settings: trial.settings,
    terminations: terminations.filter((stop) => !overloadAround(overloads, stop)),
    shutdowns: shutdowns.filter(({ stop }) => !overloadAround(overloads, stop)),
    settlements,
    losses,
  };
}

/** A finding is an error unless it says otherwise. */
export type Rule = (
  evidence: Evidence,
) => (Pick<Finding, "message" | "fix"> & Partial<Pick<Finding, "severity">>) | undefined;

export const isOutOfMemory = ({ reason }: Exit): boolean => reason === "OOMKilled";

export function share(some: Termination[], all: Termination[]): string {
  return `${some.length} of ${counted(all.length, "pod")}`;
}
