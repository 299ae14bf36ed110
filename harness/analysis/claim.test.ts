import { describe, expect, test } from "vitest";
import claim from "../../scenarios/claims/hooks/hook-spends-grace.js";
import { deleted, line, ofRound, traffic } from "../claims/testing/lines.js";
import { DONE_AT, finished, judged, recordedOf } from "../claims/testing/record.js";
import { judgeClaim } from "./claim.js";
import { digestOf } from "./digest/digest.js";
import { roundFactsOf } from "./facts/round.js";

const [holds, refuted] = [10, 15].map((killed) => deleted("app", { signal: 5, killed }));
const timedOut = line("harness", 20, { type: "prevented", detail: "Waited 120 s in vain." });
const without = (type) => finished(refuted).filter(({ entry }) => entry.type !== type);
const stallAt = (from) => traffic({ from, to: from + 3 });
const unchecked = (why) => ({ holds: null, outcome: "inconclusive", evidence: expect.stringContaining(why) });

describe("a record that would refute its claim gives null", () => {
  test.each([
    ["a wait ran out", finished([refuted, timedOut]), "in vain"],
    ["the run was cut off", without("phase"), "The run ended before"],
    ["a watch broke", finished([refuted, line("harness", 1, { type: "gap", detail: "It broke." })]), "It broke."],
    [
      "the round broke",
      finished([refuted, ofRound(line("harness", 1, { type: "gap", detail: "It died." }))]),
      "It died.",
    ],
    ["the clocks were not compared", without("clock"), "has a gap"],
  ])("when %s", (_, lines, why) => expect(judged(claim, lines)).toMatchObject(unchecked(why)));

  test("when a file lacks a line", () => {
    const [recorded, round] = [recordedOf(finished(refuted)), recordedOf(finished(refuted), "round")];
    recorded.kubernetes.splice(1, 1);
    expect(judgeClaim(claim, recorded, round, roundFactsOf(digestOf(round), []))).toMatchObject(
      unchecked("kubernetes.ndjson"),
    );
  });

  test("when the control did not see the round through", () => {
    expect(judged(claim, finished(refuted), { control: [] })).toMatchObject(unchecked("has a gap"));
  });

  test.each([0, -900_000, 900_000])("under overload, with the clocks %i ms apart", (offsetMs) => {
    expect(judged(claim, finished(refuted, offsetMs), { offsetMs, control: stallAt(2) })).toMatchObject(
      unchecked("overloaded"),
    );
  });
});

test.each([-25, DONE_AT + 20])("an overload at %i s, outside the steps, changes nothing", (at) => {
  const lines = finished([refuted, line("harness", DONE_AT + 60, { type: "log-ended", pod: "stays" })]);
  expect(judged(claim, lines, { control: stallAt(at) }).holds).toBe(false);
});

test.each([
  [true, ["expected", "unexpected", "inconclusive", "inconclusive"]],
  [false, ["unexpected", "expected", "inconclusive", "inconclusive"]],
  ["any", ["expected", "expected", "expected", "inconclusive"]],
] as const)("expecting %s, the outcomes of true, false, timed out and cut off are %j", (expected, outcomes) => {
  const records = [finished(holds), finished(refuted), finished(timedOut), without("phase")];
  expect(records.map((lines) => judged({ ...claim, expected }, lines).outcome)).toEqual(outcomes);
});

test("expecting any does not excuse an overload", () => {
  const answer = judged({ ...claim, expected: "any" }, finished(timedOut), { control: stallAt(2) });
  expect(answer).toMatchObject(unchecked("overloaded"));
});

test("a bug in a check is not passed off as null", () => {
  const check = () => JSON.parse("{");
  expect(() => judged({ ...claim, check }, finished(holds))).toThrow(SyntaxError);
});
