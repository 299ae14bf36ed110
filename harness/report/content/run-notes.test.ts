import { expect, test } from "vitest";
import type { Ending } from "../../model/run-facts.js";
import { claim, failing, neverReady, passing, run } from "../testing/results.js";
import { endingNote, runNotes, totals } from "./run-notes.js";

test("failures that were expected make a good run", () => {
  expect(totals(run([failing(), passing()]))).toEqual({
    text: "2 of 2 trials ended as expected. Verdicts: 1 pass, 1 fail.",
    tone: "good",
  });
});

test("the totals name what was unexpected or inconclusive", () => {
  expect(totals(run([failing({ outcome: "unexpected" }), neverReady(), passing()]))).toEqual({
    text: "1 of 3 trials ended as expected, 1 UNEXPECTED, 1 inconclusive. Verdicts: 1 pass, 1 fail, 1 inconclusive.",
    tone: "bad",
  });
});

test.each<[Ending | null, string]>([
  [{ kind: "interrupted", signal: "SIGINT", exitCode: 130 }, "interrupted by SIGINT"],
  [{ kind: "broke-off", message: "The disk is full.", exitCode: 4 }, "broke off: The disk is full."],
  [null, "did not record its end"],
])("an incomplete run never looks good: %j", (ending, words) => {
  const result = run([passing()], { complete: false, ending });
  expect(endingNote(result)).toContain(words);
  expect(totals(result)).toEqual({ text: expect.stringMatching(/^Incomplete run/), tone: "doubtful" });
});

test("rounds are told by their worst", () => {
  const round = {
    round: 1,
    trials: 6,
    claims: 0,
    requestsPerSecond: 130,
    worstProbeDelayMs: 1500,
    worstControlDelayMs: 5,
  };
  const rounds = [round, { ...round, trials: 5, requestsPerSecond: 110, worstControlDelayMs: 80 }];
  const notes = runNotes(run([], { rounds })).join("\n");
  expect(notes).toContain("2 rounds of up to 6 trials side by side, at up to 130 requests a second.");
  expect(notes).toMatch(/1\.5 s behind.* 80 ms late/);
  expect(notes).toContain("affect each other's counts");
});

test("rounds of claims are told apart from those of trials", () => {
  const [round] = run([passing()]).rounds;
  const rounds = [round, { ...round, trials: 0, claims: 9, requestsPerSecond: 500 }];
  expect(runNotes(run([], { rounds })).join("\n")).toContain(
    "1 round of one trial, at up to 230 requests a second.\n1 round of claims.",
  );
});

test("a claim that was not checked keeps a run from looking good", () => {
  expect(totals(run([passing()], { claims: [claim(), claim({ holds: null, outcome: "inconclusive" })] }))).toEqual({
    text: expect.stringContaining(
      "1 pass. 1 of 2 claims ended as expected, 1 inconclusive. Answers: 1 false, 1 not checked.",
    ),
    tone: "doubtful",
  });
});

test("a trial that ran alone has no warning about others", () => {
  expect(runNotes(run([passing()])).join()).not.toContain("side by side");
});
