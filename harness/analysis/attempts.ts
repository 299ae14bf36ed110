/** `--retry-inconclusive`: what is run once more, and which of its two attempts counts. */
import { lossesOf } from "./losses.js";
import type { ClaimResult, RunResult, TrialResult } from "./result.js";

/** By its verdict, not its outcome: a failure is never retried, even where its reason is in doubt. */
export function idsToRetry({ trials, claims }: RunResult): string[] {
  return [
    ...trials.filter(({ verdict }) => verdict === "inconclusive"),
    ...claims.filter(({ outcome }) => outcome === "inconclusive"),
  ].map(({ id }) => id);
}

/** A later version may find a failure in what was inconclusive when it was recorded. That then stands. */
export function trialAfter(first: TrialResult | undefined, second: TrialResult): TrialResult {
  if (!first) return second;
  if (first.verdict === "fail") return first;
  const { lost } = lossesOf(first.streams);
  return { ...second, firstAttempt: { round: first.round, lost, reasons: first.inconclusiveReasons } };
}

export function claimAfter(first: ClaimResult | undefined, second: ClaimResult): ClaimResult {
  if (!first) return second;
  if (first.outcome === "unexpected") return first;
  return { ...second, firstAttempt: { round: first.round, lost: 0, reasons: [first.evidence] } };
}
