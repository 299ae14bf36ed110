/** `--retry-inconclusive`: what is run once more, and which of its two attempts counts. */
import { isKill } from "../model/kubernetes/exit.js";
import { lossesOf } from "../model/losses.js";
import type { ClaimResult, RunResult, Suspicion, TrialResult } from "../model/result.js";
import type { Examined } from "./causes/excuses.js";
import { secondAttempt } from "./checks/second-attempt.js";
import { verdictOf } from "./verdict.js";

// A fault that shows in half of all repeats goes unseen in two repeats one time in 4, and in six one time in 64.
const TIMES_THE_REPEATS = 3;

/** What an overload or a bad baseline excused may still have been the workload's fault. */
export function suspicionOf({ trial, repeats }: Examined): Suspicion | undefined {
  // A pass would be unexpected for this trial, so more repeats would only cost time.
  if (trial.expect.verdict === "fail") return undefined;
  const lost = repeats.flatMap(({ requests, disruptedAtMs }) =>
    requests.filter(({ error, endMs }) => error !== undefined && endMs >= disruptedAtMs),
  ).length;
  const badStops = repeats
    .flatMap(({ terminations }) => terminations)
    .filter(({ exits, hookFailedAtMs }) => exits?.some(isKill) || hookFailedAtMs !== undefined).length;
  if (lost <= trial.maxErrors && badStops === 0) return undefined;
  return { lost, badStops, repeatsToClear: TIMES_THE_REPEATS * trial.repeat };
}

/** The verdict decides, not the outcome: a failure is never retried, even if its cause is in doubt. */
export function retriesOf({ trials, claims }: RunResult): { id: string; repeat?: number }[] {
  return [
    ...trials
      // A retry would leave the drain untested again.
      .filter(({ verdict, untested }) => verdict === "inconclusive" && !untested?.includes("drain"))
      .map(({ id, suspicion }) => ({ id, repeat: suspicion?.repeatsToClear })),
    ...claims.filter(({ outcome }) => outcome === "inconclusive").map(({ id }) => ({ id })),
  ];
}

/** A later version may find a failure in a first attempt that was inconclusive when it ran. That failure stands. */
export function trialAfter(first: TrialResult | undefined, second: TrialResult): TrialResult {
  if (!first) return second;
  if (first.verdict === "fail") return first;
  const { round, inconclusiveReasons: reasons, suspicion } = first;
  const firstAttempt = { round, lost: lossesOf(first.streams).lost, reasons, ...(suspicion && { suspicion }) };
  if (second.verdict !== "pass" || !suspicion) return { ...second, firstAttempt };
  const check = secondAttempt(suspicion, second.repeats);
  const checks = [...second.checks, check];
  const verdict = verdictOf(checks);
  const result = { ...second, verdict, checks, firstAttempt };
  if (verdict === "pass") return result;
  return { ...result, outcome: "inconclusive", proof: null, inconclusiveReasons: check.reasons };
}

export function claimAfter(first: ClaimResult | undefined, second: ClaimResult): ClaimResult {
  if (!first) return second;
  if (first.outcome === "unexpected") return first;
  return { ...second, firstAttempt: { round: first.round, lost: 0, reasons: [first.evidence] } };
}
