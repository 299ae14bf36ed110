/** The causes of a request that had a connection to a server. */
import { isKill, SHORTEST_GRACE_MS } from "../../model/kubernetes/exit.js";
import { settingsUnder } from "../../model/versions.js";
import { allowedMsOf, exitTimesOf } from "../facts/termination.js";
import { REAPING_MS, TOLERANCE_MS } from "../facts/tolerances.js";
import { endedAtClose, isQuick, toldAtMs, type Case, type Rule } from "./rule.js";

/** The exits that may have closed the connection. */
function exitsAtDrop({ request: { endMs }, symptom, pod: { stop } }: Case): { code: number }[] {
  if (symptom !== "dropped" || !stop) return [];
  return exitTimesOf(stop).filter(({ fromMs, toMs }) => endMs >= fromMs - REAPING_MS && endMs <= toMs + TOLERANCE_MS);
}

/** Whether the connection closed while the pod was stopping and, as far as is known, still running. */
function wasDroppedWhileStopping(facts: Case): boolean {
  const [{ endMs }, { stop }, symptom] = [facts.request, facts.pod, facts.symptom];
  if (symptom !== "dropped" || !stop || stop.step === "power-cut") return false;
  const endedAtMs =
    exitTimesOf(stop).at(-1)?.toMs ?? (stop.gone && stop.step !== "force-delete" ? stop.toMs : Infinity);
  return endMs >= toldAtMs(stop, facts) - TOLERANCE_MS && endMs <= endedAtMs + TOLERANCE_MS;
}

export const killed: Rule = (facts) => {
  if (exitsAtDrop(facts).some(isKill)) return "fits";
  const { stop } = facts.pod;
  if (!stop || exitTimesOf(stop).length > 0 || !wasDroppedWhileStopping(facts)) return false;
  if (stop.exits) return stop.exits.some(isKill) && "may";
  const allowedMs = allowedMsOf(stop, settingsUnder(facts.trial, stop.step), facts.round.cluster) ?? SHORTEST_GRACE_MS;
  return facts.request.endMs >= stop.graceFromMs + allowedMs - TOLERANCE_MS && "may";
};

export const cutAtExit: Rule = (facts) => exitsAtDrop(facts).some((exit) => !isKill(exit)) && "fits";

/** This covers `closeAllConnections()`, and an exit whose time is not on record. */
export const cutBeforeExit: Rule = (facts) => wasDroppedWhileStopping(facts) && "may";

export const idleCloseRace: Rule = (facts) => {
  const { request, symptom, isReused } = facts;
  if (symptom !== "dropped" || !isReused || !isQuick(facts) || request.arrivedMs !== undefined) return false;
  return endedAtClose(facts) ? "fits" : "may";
};

export const errorWhileStopping: Rule = (facts) => {
  const { request, symptom, isKnown, pod } = facts;
  if (symptom !== "status" || !pod.stop || request.endMs < toldAtMs(pod.stop, facts)) return false;
  return (isKnown || request.startMs <= pod.stop.toMs) && "fits";
};

export const appError: Rule = ({ symptom }) => symptom === "status" && "may";
