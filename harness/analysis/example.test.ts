import { join } from "node:path";
import { expect, test } from "vitest";
import { expectCausesFound } from "../testing/causes.js";
import { EXAMPLE } from "../testing/example.js";
import { judgeRun } from "./run.js";

test("the failures of a real run have their causes, with the app's logs and conntrack and without", () =>
  expectCausesFound(EXAMPLE));

test.each([
  ["exit-at-once", "cut-in-flight"],
  ["close-only", "routed-after-close"],
  ["shell-pid1", "killed"],
])("%s shows %s under both disruptions", async (name, cause) => {
  const { result } = await judgeRun(join(EXAMPLE, "record"));
  expect(result.trials.filter(({ variant }) => variant === name).map(({ causes }) => causes[cause] > 0)).toEqual([
    true,
    true,
  ]);
});

test("each trial has its time, and only the server under a shell ignored its signal", async () => {
  const { result } = await judgeRun(join(EXAMPLE, "record"));
  for (const { id, variant, durationMs, shutdowns } of result.trials) {
    expect(durationMs, id).toBeGreaterThan(20_000);
    expect(durationMs, id).toBeLessThan(result.durationMs);
    for (const { ignoredSignal = false } of shutdowns) expect(ignoredSignal, id).toBe(variant === "shell-pid1");
  }
});
