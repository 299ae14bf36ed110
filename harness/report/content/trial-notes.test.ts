import { expect, test } from "vitest";
import { failing, passing } from "../testing/results.js";
import { trialNotes } from "./trial-notes.js";

test.each([
  [failing({ expected: "pass", expectedBecause: [] }), "expected pass, got fail with signal-ignored"],
  [failing({ expected: "pass", expectedBecause: [], findings: [] }), "expected pass, got fail"],
  [failing({ findings: [] }), "expected fail because of signal-ignored, got fail with no finding"],
  [failing({ expectedBecause: ["sigkill"] }), "expected fail because of sigkill, got fail with signal-ignored"],
  [passing({ expected: "fail", expectedBecause: ["sigkill"] }), "expected fail because of sigkill, got pass"],
])("an unexpected outcome is explained first (%#)", (trial, words) => {
  expect(trialNotes({ ...trial, outcome: "unexpected" })[0]).toBe(`Unexpected: ${words}.`);
});

test("caveats and overload are told", () => {
  const trial = failing({ findings: [], caveats: ["The probe fell behind."], causes: { overloaded: 3 } });
  expect(trialNotes(trial)).toEqual([
    "Causes: overloaded ×3.",
    "Longest outage, with every request of a stream failing: 40 ms.",
    "Caveat: The probe fell behind.",
    expect.stringMatching(/^Overloaded: 3 failures/),
  ]);
});
