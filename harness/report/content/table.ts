import type { Outcome, Verdict } from "../../model/result.js";
import type { Alignment } from "../../text/columns.js";

/** A tone only adds emphasis. The text must say the same without it. */
export type Tone = "good" | "bad" | "doubtful";

export const VERDICT_TONES: Record<Verdict, Tone> = { pass: "good", fail: "bad", inconclusive: "doubtful" };
export const OUTCOME_TONES: Record<Outcome, Tone> = { expected: "good", unexpected: "bad", inconclusive: "doubtful" };

export interface Column<Row> {
  title: string;
  align: Alignment;
  text(row: Row): string;
  tone?(row: Row): Tone | undefined;
}

export const EXPECTED_COLUMN: Column<{ outcome: Outcome; expected: string | boolean }> = {
  title: "Expected?",
  align: "left",
  text: ({ outcome, expected }) =>
    ({ unexpected: "NO", inconclusive: "unknown", expected: expected === "any" ? "yes (any)" : "yes" })[outcome],
  tone: ({ outcome }) => OUTCOME_TONES[outcome],
};
