import { expect, test } from "vitest";
import { failing, passing, stream } from "../testing/results.js";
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

test("a pass says what it proves and what it left untested", () => {
  expect(trialNotes(passing())).toEqual([
    "Covers: HTTP/1.1.",
    "Tested: 14 requests in flight at the signal, the longest taking 2 s.",
    "Proves: after 2 clean repeats, the chance that one loses a request is below 78%, with 95% confidence.",
    "Not tested: your own ingress.",
  ]);
});

test("the bound is never rounded in the pass's favour", () => {
  const proof = { ...passing().proof!, lossChanceBelow: 0.4507 };
  expect(trialNotes(passing({ proof })).join()).toContain("below 46%");
});

test("a pass with allowed losses claims no clean repeats", () => {
  const notes = trialNotes(passing({ streams: [stream({ 502: 1 })] })).join();
  expect(notes).toContain("the loss of 1 request is within --max-errors");
  expect(notes).not.toContain("clean");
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
