import type { LintFinding } from "../../model/lint-finding.js";
import type { Finding } from "../../model/result.js";
import { isSteady } from "../../model/streams.js";
import type { Lag, Settings, Trial } from "../../model/trial.js";
import type { Request } from "../../record/requests.js";
import { counted } from "../../text/quantities.js";
import type { Examined } from "../causes/blame.js";
import { overloadAround } from "../facts/overload-spans.js";
import type { Exit, Termination } from "../facts/termination.js";

export interface Evidence extends Pick<Examined, "terminations" | "shutdowns" | "settlements" | "losses"> {
  app: Trial["app"];
  /** What the user's manifests show. */
  lint: LintFinding[];
  settings: Settings;
  lag?: Lag;
  maxErrors: number;
  /** The lost requests that had a connection of their own, and so were routed when they were sent. */
  freshLosses: Request[];
}

/** What happened in a trial, without whatever an overload could explain. */
export function evidenceOf({ trial, terminations, shutdowns, settlements, losses, overloads }: Examined): Evidence {
  const { streams, lag } = trial.traffic;
  return {
    app: trial.app,
    lint: trial.workload?.lint ?? [],
    settings: trial.settings,
    lag,
    maxErrors: trial.maxErrors,
    terminations: terminations.filter((stop) => !overloadAround(overloads, stop)),
    shutdowns: shutdowns.filter(({ stop }) => !overloadAround(overloads, stop)),
    settlements,
    losses,
    freshLosses: losses
      .map(({ request }) => request)
      .filter(({ stream }) => isSteady(streams[stream]) && streams[stream]?.connection === "fresh"),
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
