/** Decides a trial's verdict from the answers of the checkers in checks/table.ts. */
import { groupBy } from "../basics/tally.js";
import type { Check, Verdict } from "../model/result.js";
import type { CheckedFacts, GivenAnswer } from "./checks/checker.js";
import { CHECKERS } from "./checks/table.js";
import { hasPhase } from "./digest/digest.js";

const VERDICTS = { fail: "fail", unknown: "inconclusive", pass: "pass" } as const;

function worstOf(checks: Check[]): Check["answer"] {
  if (checks.some(({ answer }) => answer === "fail")) return "fail";
  return checks.some(({ answer }) => answer === "unknown") ? "unknown" : "pass";
}

export const verdictOf = (checks: Check[]): Verdict => VERDICTS[worstOf(checks)];

/** `doubts` are the reasons of the unknown answers, with those about one repeat kept together. */
export function runCheckers(facts: CheckedFacts): { checks: Check[]; doubts: string[] } {
  // The last repeat of an unfinished trial lacks many things, all for the one reason that `all-repeats` gives.
  const repeats = facts.repeats.filter(({ isWhole }) => isWhole || hasPhase(facts.digest, "done"));
  const answers: GivenAnswer[] = [];
  for (const row of CHECKERS) {
    if ("eachRepeat" in row) {
      for (const it of repeats)
        for (const [id, checker] of row.eachRepeat) answers.push({ id, repeat: it.repeat, ...checker(it, facts) });
    } else {
      const [id, checker] = row;
      const answer = checker(facts, answers);
      if (answer) answers.push({ id, ...answer });
    }
  }
  const reasonsOf = (given: Check[]): string[] => given.flatMap(({ reasons }) => reasons);
  const byId = groupBy(answers, ({ id }) => id);
  return {
    checks: [...byId].map(([id, own]) => ({ id, answer: worstOf(own), reasons: reasonsOf(own) })),
    doubts: reasonsOf(answers.filter(({ answer }) => answer === "unknown")),
  };
}
