import { expect, test } from "vitest";
import type { Outcome } from "../model/result.js";
import type { Ending } from "../model/run-facts.js";
import type { Expectation } from "../model/trial.js";
import { exitCodeOf } from "./outcome.js";
import { judge, record } from "./testing/record.js";
import { KILLED, LOSS, type Script } from "./testing/script.js";

const RUNS = {
  clean: {},
  lossy: { requests: [LOSS] },
  killed: { pod: KILLED },
  doubtful: { pod: { exits: [null] } },
  "lossy and doubtful": { requests: [LOSS], pod: { exits: [null] } },
} satisfies Record<string, Script>;

test.each<[Expectation["verdict"], Expectation["because"], keyof typeof RUNS, Outcome]>([
  ["pass", [], "clean", "expected"],
  ["pass", [], "lossy", "unexpected"],
  ["pass", [], "doubtful", "inconclusive"],
  ["pass", [], "lossy and doubtful", "unexpected"],
  ["fail", [], "clean", "unexpected"],
  ["fail", [], "lossy", "expected"],
  ["fail", [], "doubtful", "inconclusive"],
  ["fail", ["sigkill"], "killed", "expected"],
  ["fail", ["sigkill"], "lossy", "unexpected"],
  ["fail", ["sigkill", "signal-ignored"], "killed", "unexpected"],
  ["fail", ["sigkill"], "lossy and doubtful", "inconclusive"],
  ["any", [], "clean", "expected"],
  ["any", [], "lossy", "expected"],
  ["any", [], "doubtful", "inconclusive"],
])("expecting %s because of %j, a %s run is %s", (verdict, because, run, outcome) => {
  const result = judge(record({ ...RUNS[run], trial: { expect: { verdict, because } } }));
  expect(result).toMatchObject({ outcome, expected: verdict, expectedBecause: because });
  expect(result.inconclusiveReasons.length > 0).toBe(outcome === "inconclusive");
});

test.each<[Outcome[], Ending | null, number]>([
  [["expected", "expected"], { kind: "finished" }, 0],
  [["expected", "inconclusive"], { kind: "finished" }, 3],
  [["inconclusive", "unexpected"], { kind: "finished" }, 1],
  [["unexpected"], { kind: "interrupted", signal: "SIGINT", exitCode: 130 }, 130],
  [["unexpected"], { kind: "broke-off", message: "A bug.", exitCode: 70 }, 70],
  [["expected"], null, 3],
  [["unexpected"], null, 1],
])("%j with the ending %j exits %i", (outcomes, ending, code) => {
  expect(exitCodeOf(outcomes, ending)).toBe(code);
});
