import type { ClaimResult } from "../../model/result.js";
import { firstAttemptNotes } from "./first-attempt.js";
import { EXPECTED_COLUMN, type Column } from "./table.js";

export function answerInWords({ holds }: ClaimResult): string {
  return holds === null ? "NOT CHECKED" : holds ? "TRUE" : "FALSE";
}

export const CLAIM_COLUMNS: Column<ClaimResult>[] = [
  { title: "Claim", align: "left", text: ({ id }) => id },
  { title: "On this cluster", align: "left", text: answerInWords },
  EXPECTED_COLUMN,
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
