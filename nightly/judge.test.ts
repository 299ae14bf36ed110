import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { readResult } from "../harness/api/index.js";
import { EXAMPLE } from "../harness/testing/example.js";
import { exitCodeOfNight, judgeRunStep, judgeTestStep } from "./judge.js";
import { renderSummary } from "./summary.js";

let green;
beforeAll(async () => void (green = await readResult(EXAMPLE)));

const changing = (id, change) => ({
  ...green,
  trials: green.trials.map((trial) => (trial.id.endsWith(id) ? { ...trial, ...change(trial) } : trial)),
});

const losingMore = () =>
  changing("shell-pid1/rollout", ({ byRepeat }) => ({ byRepeat: byRepeat.map((it) => ({ ...it, lost: 300 })) }));

test("the first night is green by itself, and says that it compared nothing", () => {
  expect(judgeRunStep("matrix", green, [], false)).toMatchObject({
    exitCode: 0,
    summary: expect.stringContaining("No green run to compare with yet"),
    details: "",
  });
});

test("a regression is red though every trial ended as expected, until it is accepted", () => {
  expect(judgeRunStep("matrix", green, [green], false)).toMatchObject({ exitCode: 0, details: "" });
  expect(judgeRunStep("matrix", losingMore(), [green], false)).toMatchObject({
    exitCode: 1,
    summary: expect.stringContaining("1 regression."),
    details: expect.stringContaining("shell-pid1/rollout · WORSE"),
  });
  expect(judgeRunStep("matrix", losingMore(), [green], true)).toMatchObject({ exitCode: 0 });
});

test.each([1, 3])("--accept never makes a run green that exited with %i", (exitCode) => {
  expect(judgeRunStep("matrix", { ...losingMore(), exitCode }, [green], true).exitCode).toBe(exitCode);
});

test("a new trial is named, and does not keep the night from being green", () => {
  expect(judgeRunStep("matrix", green, [{ ...green, trials: green.trials.slice(1) }], false)).toMatchObject({
    exitCode: 0,
    summary: expect.stringContaining("1 could not be compared"),
    details: expect.stringContaining("missing from the old run"),
  });
});

test("a trial that was left out is named, and is not held against the last green run", () => {
  const [{ id, scenario, variant, disruption }, ...trials] = green.trials;
  const tonight = { ...green, trials, leftOut: [{ id, scenario, variant, disruption, reason: "it is not safe." }] };
  const part = judgeRunStep("matrix", tonight, [green], false);
  expect(part).toMatchObject({ exitCode: 0, details: `${id} is left out: it is not safe.` });
  expect(part.summary).toMatch(/Left out, and so untested: .*no regression\.$/);
});

test("a green part still says what it retried", () => {
  const retried = changing("graceful/rollout", () => ({ firstAttempt: { round: 1, lost: 2, reasons: ["Busy."] } }));
  expect(judgeRunStep("matrix", retried, [green], false)).toMatchObject({
    exitCode: 0,
    summary: expect.stringContaining("1 ran once more"),
    details: expect.stringContaining("inconclusive and lost 2 requests. Busy."),
  });
});

test("tests that failed or were skipped are named, and so is a file whose set-up failed", () => {
  const assertionResults = ["passed", "skipped"].map((status) => ({ fullName: `is ${status}`, status }));
  const testResults = [{ name: "a.test.ts", status: "failed", assertionResults }];
  const report = { numPassedTests: 1, numFailedTests: 0, numPendingTests: 1, testResults };
  expect(judgeTestStep("slow", 1, report)).toMatchObject({
    exitCode: 1,
    details: "failed: a.test.ts\nskipped: is skipped",
  });
  expect(judgeTestStep("slow", 0, undefined).exitCode).toBe(1);
});

test("a night is green only when every step has ended, and is", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(0, 0, 0, 1, 3, 4, 70), { maxLength: 4 }), fc.boolean(), (codes, isCutOff) => {
      const steps = codes.map((exitCode) => ({ name: "step", exitCode, summary: "", details: "" }));
      const allGreen = codes.every((code) => code === 0);
      expect(exitCodeOfNight(steps) === 0).toBe(allGreen);
      expect(exitCodeOfNight(steps) === 1).toBe(codes.includes(1));
      const summary = renderSummary(steps, isCutOff ? ["later"] : []);
      expect(summary.startsWith("# drainlab nightly: green")).toBe(allGreen && !isCutOff);
    }),
    { seed: 1 },
  );
});
