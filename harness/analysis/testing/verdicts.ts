import type { Verdict } from "../../model/result.js";
import { CAUSES, type FindingId } from "../../model/trial.js";
import { containing } from "../../testing/containing.js";
import { judge, type Written } from "./record.js";

export interface Summary {
  verdict: Verdict;
  /** Its reasons if it is inconclusive, and its caveats if not. */
  doubts: unknown[];
  /** Other than those of causes, which every loss has. */
  findings: FindingId[];
}

export const isCause = (id: string): boolean => CAUSES.some((cause) => cause === id);

export function summaryOf(written: Written): Summary {
  const { verdict, inconclusiveReasons, caveats, findings } = judge(written);
  return {
    verdict,
    doubts: [...inconclusiveReasons, ...caveats],
    findings: findings.map(({ id }) => id).filter((id) => !isCause(id)),
  };
}

export const PASS: Summary = { verdict: "pass", doubts: [], findings: [] };

export function inconclusive(...reasons: string[]): Summary {
  return { verdict: "inconclusive", doubts: containing(...reasons), findings: [] };
}

export function fail(findings: FindingId[] = [], ...caveats: string[]): Summary {
  return { verdict: "fail", doubts: containing(...caveats), findings };
}
