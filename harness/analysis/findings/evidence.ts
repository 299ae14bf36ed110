import type { VersionStep } from "../../model/disruptions.js";
import type { Fix } from "../../model/fixes/fix.js";
import type { Finding } from "../../model/result.js";
import type { SeenContainer } from "../../model/seen-server.js";
import type { Settings, Trial } from "../../model/trial.js";
import { settingsUnder } from "../../model/versions.js";
import { counted } from "../../text/quantities.js";
import type { Examined } from "../causes/excuses.js";
import { stepFinderOf } from "../causes/versions.js";
import { ofType } from "../digest/digest.js";
import { overloadAround } from "../facts/overload-spans.js";
import type { Exit, Termination } from "../facts/termination.js";
import { knownServersOf, seenServerOf, type KnownServers } from "../facts/users-pods/server.js";

export interface Evidence extends Pick<Examined, "trial" | "terminations" | "shutdowns" | "settlements" | "losses"> {
  app: Trial["app"];
  settings: Settings;
  /** What was seen of the user's container that serves. */
  serving?: SeenContainer;
  /** The user's servers, if they were recognised. */
  servers?: KnownServers;
  /** The pods that ended a kept-alive connection with an answer. */
  toldToClose: Set<string>;
  /** Whether the whole trial lost more requests than it may. */
  lostTooMany: boolean;
}

/** What happened in a trial, without whatever an overload could explain. */
export function evidenceOf(examined: Examined): Evidence {
  const { trial, digest, terminations, shutdowns, settlements, losses, overloads } = examined;
  const closings = [...ofType(digest.probe, "not-kept-alive"), ...ofType(digest.probe, "told-to-close")];
  return {
    trial,
    app: trial.app,
    settings: trial.settings,
    terminations: terminations.filter((stop) => !overloadAround(overloads, stop)),
    shutdowns: shutdowns.filter(({ stop }) => !overloadAround(overloads, stop)),
    settlements,
    losses,
    serving: seenServerOf(digest)?.containers[0],
    servers: knownServersOf(digest),
    toldToClose: new Set(closings.map(({ pod }) => pod)),
    lostTooMany: losses.length > trial.maxErrors,
  };
}

/** What happened in one step of an upgrade, with the settings of the version that the step stops. */
export function evidenceUnder(step: VersionStep, examined: Examined): Evidence {
  const all = evidenceOf(examined);
  const stepOf = stepFinderOf(examined);
  const ends = examined.repeats.filter(({ steps }) => steps.at(-1) === step).map(({ settlement }) => settlement);
  return {
    ...all,
    settings: settingsUnder(all.trial, step),
    // Only a pod of the old version was looked at.
    ...(step !== "upgrade" && { serving: undefined, servers: undefined }),
    terminations: all.terminations.filter((stop) => stop.step === step),
    shutdowns: all.shutdowns.filter(({ stop }) => stop.step === step),
    settlements: all.settlements.filter((settlement) => ends.includes(settlement)),
    losses: all.losses.filter((loss) => stepOf(loss) === step),
  };
}

/** A finding is an error unless it says otherwise. */
export interface Found extends Pick<Finding, "message">, Partial<Pick<Finding, "severity">> {
  fix: Fix;
}

export type Rule = (evidence: Evidence) => Found | undefined;

export const wasUnder = (step: string, { terminations }: Evidence): boolean =>
  terminations.some((stop) => stop.step === step);

export const isOutOfMemory = ({ reason }: Exit): boolean => reason === "OOMKilled";

export function share(some: Termination[], all: Termination[]): string {
  return `${some.length} of ${counted(all.length, "pod")}`;
}
