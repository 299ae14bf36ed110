import type { ClaimResult } from "../../model/result.js";
import { firstAttemptNotes } from "./first-attempt.js";
import { OUTCOME_TONES } from "./summary-table.js";
import type { Column } from "./table.js";

export function answerInWords({ holds }: ClaimResult): string {
  return holds === null ? "NOT CHECKED" : holds ? "TRUE" : "FALSE";
}

export const CLAIM_COLUMNS: Column<ClaimResult>[] = [
  { title: "Claim", align: "left", text: ({ id }) => id },
  { title: "On this cluster", align: "left", text: answerInWords },
  {
    title: "Expected?",
    align: "left",
    text: ({ outcome, expected }) =>
      ({ unexpected: "NO", inconclusive: "unknown", expected: expected === "any" ? "yes (any)" : "yes" })[outcome],
    tone: ({ outcome }) => OUTCOME_TONES[outcome],
  },
];

/** Lines after a note's first are quoted output. */
export function claimNotes(claim: ClaimResult): string[] {
  const { statement, evidence, holds, outcome, expected } = claim;
  return [
    ...(outcome === "unexpected" ? [`Unexpected: this is usually ${String(expected)}.`] : []),
    ...firstAttemptNotes(claim),
    `Claim: ${statement}`,
    `${holds === null ? "Why not" : "Evidence"}: ${evidence}`,
  ];
}
