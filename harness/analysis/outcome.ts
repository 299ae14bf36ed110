import { EXIT } from "../basics/errors.js";
import type { Finding, Outcome, Verdict } from "../model/result.js";
import type { TuneAnswer, Ending } from "../model/run-facts.js";
import type { Expectation } from "../model/trial.js";

export function outcomeOf(expect: Expectation, verdict: Verdict, findings: Finding[], hasDoubts: boolean): Outcome {
  if (verdict === "inconclusive") return "inconclusive";
  if (expect.verdict === "any") return "expected";
  if (expect.verdict !== verdict) return "unexpected";
  if (expect.because.every((reason) => findings.some(({ id }) => id === reason))) return "expected";
  // The missing reason may be in the missing evidence.
  return hasDoubts ? "inconclusive" : "unexpected";
}

/** For `tune`, whose conclusion counts in place of the outcomes of the trials that it tried on the way. */
export function outcomeOfAnswer({ exitCode }: TuneAnswer): Outcome {
  return exitCode === EXIT.expected ? "expected" : exitCode === EXIT.unexpected ? "unexpected" : "inconclusive";
}

export function exitCodeOf(outcomes: Outcome[], ending: Ending | null): number {
  if (ending && ending.kind !== "finished") return ending.exitCode;
  if (outcomes.includes("unexpected")) return EXIT.unexpected;
  return !ending || outcomes.includes("inconclusive") ? EXIT.inconclusive : EXIT.expected;
}
