/** `--retry-inconclusive`: what is run once more, and which of its two attempts counts. */
import { isKill } from "../model/kubernetes/exit.js";
import { lossesOf } from "../model/losses.js";
import type { ClaimResult, RunResult, Suspicion, TrialResult } from "../model/result.js";
import type { Examined } from "./causes/blame.js";
import { secondAttempt } from "./checks/second-attempt.js";
import { ofType } from "./digest/digest.js";
import { verdictOf } from "./verdict.js";

// A fault that strikes one repeat in two gets past two of them one time in 4, and past six one time in 64.
const TIMES_THE_REPEATS = 3;

/** What an overload or a bad baseline excused may have been the workload's fault all the same. */
export function suspicionOf({ trial, digest, repeats }: Examined): Suspicion | undefined {
  // No pass of such a trial ends as expected, so more repeats would only cost time.
  if (trial.expect.verdict === "fail") return undefined;
  const phases = ofType(digest.probe, "phase");
  const lost = repeats.flatMap(({ repeat, requests }) => {
    const fromMs = phases.find((entry) => entry.repeat === repeat && entry.phase === "disruption")?.atMs ?? Infinity;
    return requests.filter(({ error, endMs }) => error !== undefined && endMs >= fromMs);
  }).length;
  const badStops = repeats
    .flatMap(({ terminations }) => terminations)
    .filter(({ exits, hookFailedAtMs }) => exits?.some(isKill) || hookFailedAtMs !== undefined).length;
  if (lost <= trial.maxErrors && badStops === 0) return undefined;
  return { lost, badStops, repeatsToClear: TIMES_THE_REPEATS * trial.repeat };
}

/** By its verdict, not its outcome: a failure is never retried, even where its reason is in doubt. */
export function retriesOf({ trials, claims }: RunResult): { id: string; repeat?: number }[] {
  return [
    ...trials
      // A drain that went untested would do so again.
      .filter(({ verdict, untested }) => verdict === "inconclusive" && !untested?.includes("drain"))
      .map(({ id, suspicion }) => ({ id, repeat: suspicion?.repeatsToClear })),
    ...claims.filter(({ outcome }) => outcome === "inconclusive").map(({ id }) => ({ id })),
  ];
}

/** A later version may find a failure in what was inconclusive when it was recorded. That then stands. */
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
