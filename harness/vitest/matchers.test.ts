import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { readResult, type Run } from "../api/index.js";
import { EXAMPLE } from "../testing/example.js";
import "./index.js";

let run: Run;
beforeAll(async () => void (run = await readResult(EXAMPLE)));

const GRACEFUL = { variant: "graceful", disruption: "rollout" } as const;
const SHELL = { variant: "shell-pid1", disruption: "rollout" } as const;

function messageOf(assertion: () => void): string | undefined {
  try {
    assertion();
  } catch (error) {
    return error.message;
  }
}

const withTrials = (change: object): Run => ({ ...run, trials: run.trials.map((trial) => ({ ...trial, ...change })) });

test("they hold for what a real run shows", () => {
  expect(run).toEndAsExpected();
  expect(run).toSurvive(GRACEFUL);
  expect(run).not.toSurvive(SHELL);
  expect(run).not.toSurvive();
  expect(run).toFailBecause(["signal-ignored", "killed"], SHELL);
  expect(run).not.toFailBecause("hook-failed", SHELL);
  expect(run).not.toFailBecause("killed", GRACEFUL);
  expect(withTrials({ outcome: "unexpected" })).not.toEndAsExpected();
});

test("a failure has the counts, the causes, the fix and the report's path, of the trials at fault alone", () => {
  const message = messageOf(() => expect(run).toSurvive({ disruption: "rollout" }));
  expect(message).toMatch(/shell-pid1 · rollout · FAIL · \d+ of [\d,]+ requests lost/);
  expect(message).toMatch(/Causes: .*killed[^]*Fix: [^]*Lost: .*502/);
  expect(message).not.toMatch(/graceful ·|poweroff ·/);
  expect(message.split("\n").at(-1)).toBe(`Report: ${run.report}`);
});

test("missing evidence fails every assertion, with `not` as without it", () => {
  const inconclusive = withTrials({ verdict: "inconclusive", outcome: "inconclusive", inconclusiveReasons: ["Busy."] });
  const assertions = [(it) => it.toSurvive(), (it) => it.toFailBecause("killed"), (it) => it.toEndAsExpected()];
  for (const assert of assertions) {
    for (const it of [expect(inconclusive), expect(inconclusive).not])
      expect(messageOf(() => assert(it))).toMatch(/it was inconclusive[^]*Inconclusive: Busy/);
  }
  expect(messageOf(() => expect({ ...run, complete: false }).toSurvive(GRACEFUL))).toMatch(/partial/);
  expect(messageOf(() => expect({ ...run, trials: [] }).toEndAsExpected())).toMatch(/inconclusive/);
  expect(messageOf(() => expect(withTrials({ caveats: ["A gap."] })).not.toFailBecause("hook-failed", SHELL))).toMatch(
    /inconclusive/,
  );
});

test("a mistyped name, a mistyped key and a forgotten await never pass", () => {
  for (const it of [expect(run), expect(run).not]) {
    expect(messageOf(() => it.toSurvive({ variant: "gracefull" }))).toMatch(/No trial matches.*\/graceful\/rollout/);
    expect(messageOf(() => it.toSurvive({ varient: "graceful" }))).toMatch(/No trial matches/);
    expect(messageOf(() => it.toSurvive("graceful"))).toMatch(/No trial matches/);
  }
  expect(messageOf(() => expect(Promise.resolve(run)).not.toSurvive())).toMatch(/await it/);
});

test("toSurvive holds only if all pass, and its negation only if one fails", () => {
  const verdicts = fc.array(fc.constantFrom("pass", "fail", "inconclusive"), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(verdicts, (verdicts) => {
      const mixed = { ...run, trials: verdicts.map((verdict, index) => ({ ...run.trials[index], verdict })) };
      expect(!messageOf(() => expect(mixed).toSurvive())).toBe(verdicts.every((verdict) => verdict === "pass"));
      expect(!messageOf(() => expect(mixed).not.toSurvive())).toBe(verdicts.includes("fail"));
    }),
    { seed: 1 },
  );
});

test("a misspelt reason is an error, and does not make `.not` hold", () => {
  expect(() => expect(run).not.toFailBecause("signal-ignore", SHELL)).toThrow(/did you mean "signal-ignored"/);
});
