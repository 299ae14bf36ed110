import type { FirstAttempt } from "../../analysis/result.js";
import { counted } from "../../quantities.js";

/** For a trial or claim that `--retry-inconclusive` ran once more. */
export function firstAttemptNotes({ firstAttempt }: { firstAttempt?: FirstAttempt }): string[] {
  if (!firstAttempt) return [];
  const { round, lost, reasons } = firstAttempt;
  const losses = lost > 0 ? ` and lost ${counted(lost, "request")}` : "";
  return [`Retried: the first attempt, in round ${round}, was inconclusive${losses}. ${reasons.join("\n")}`.trim()];
}
