import type { FirstAttempt, Suspicion } from "../../model/result.js";
import { counted, figure } from "../../text/quantities.js";

/** Only a trial or claim that `--retry-inconclusive` ran again has a first attempt. */
export function firstAttemptNotes({ firstAttempt }: { firstAttempt?: FirstAttempt }): string[] {
  if (!firstAttempt) return [];
  const { round, lost, reasons, suspicion } = firstAttempt;
  const losses = lost > 0 ? ` and lost ${counted(lost, "request")}` : "";
  const opening = `Retried: the first attempt, in round ${round}, was inconclusive${losses}.`;
  return [[opening, ...(suspicion ? [describeSuspicion(suspicion)] : []), reasons.join("\n")].join(" ").trim()];
}

function describeSuspicion({ lost, badStops, repeatsToClear }: Suspicion): string {
  const what = [
    ...(lost > 0 ? [`${counted(lost, "request")} failed`] : []),
    ...(badStops > 0 ? [`${counted(badStops, "pod")} got SIGKILL or had a failed hook`] : []),
  ];
  return `During its disruption ${what.join(" and ")}, so a pass takes ${counted(repeatsToClear, "clean repeat")}.`;
}

/** What follows the word "inconclusive" in a summary. */
export function firstAttemptLosses({ lost, suspicion }: FirstAttempt): string {
  return `lost ${figure(lost)}${suspicion?.badStops ? `, ${counted(suspicion.badStops, "bad stop")}` : ""}`;
}
