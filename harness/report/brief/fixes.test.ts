import fc from "fast-check";
import { expect, test } from "vitest";
import type { TrialResult } from "../../model/result.js";
import { failing, SIGNAL_IGNORED } from "../testing/results.js";
import { grace, wait, wholeMatrix } from "../testing/whole-matrix.js";
import { sharedFixesOf, type SharedFix } from "./fixes.js";

const withFix = (variant: string, lines: string[], scenario = "matrix") =>
  failing({ scenario, variant, findings: [{ ...SIGNAL_IGNORED, fix: lines.join("\n") }] });

const linesFor = (trial: TrialResult, { lines, extras }: SharedFix) => [
  ...lines,
  ...extras.flatMap((extra) => (extra.trials.includes(trial) ? extra.lines : [])),
];

test("the whole matrix has five fixes", () => {
  expect(sharedFixesOf(wholeMatrix().trials).map(({ advice, trials }) => [advice.slice(0, 10), trials.length])).toEqual(
    [
      ["On SIGTERM", 18],
      ["Drain the ", 11],
      ["Make the s", 6],
      ["Leave time", 6],
      ["Check that", 3],
    ],
  );
});

test("fixes that differ in their grace period are one, with the longest", () => {
  const fixes = sharedFixesOf([withFix("a", ["Wait:", grace(20)]), withFix("b", ["Wait:", grace(21)])]);
  expect(fixes).toMatchObject([{ advice: "Wait:", lines: [grace(21)], trials: { length: 2 }, extras: [] }]);
});

test("another service does not get that grace period", () => {
  const [cart, search] = [withFix("a", ["Wait:", grace(20)], "cart"), withFix("a", ["Wait:", grace(600)], "search")];
  const [fix] = sharedFixesOf([cart, search]);
  expect([linesFor(cart, fix), linesFor(search, fix)]).toEqual([[grace(20)], [grace(600)]]);
});

test("a wait for the routes is a fix of its own, unless another fix of the trial has it", () => {
  const listen = { ...SIGNAL_IGNORED, id: "routed-after-close", fix: `Keep listening:\n${wait(5)}` } as const;
  const countWith = (fix: string) =>
    sharedFixesOf([failing({ findings: [{ ...SIGNAL_IGNORED, fix }, listen] })]).length;
  expect([countWith(`Drain:\n${wait(5)}`), countWith(`Drain:\n${wait(6)}`), countWith("Drain.")]).toEqual([1, 2, 2]);
});

test("a trial is told its own advice, code and hook, and no less grace than it needs", () => {
  const needs = fc.record({
    scenario: fc.constantFrom("cart", "search"),
    advice: fc.constantFrom("Drain", "Exec"),
    code: fc.subarray(["timeout 20", "timeout 30"]),
    sleep: fc.option(fc.integer({ min: 5, max: 7 })),
    seconds: fc.option(fc.integer({ min: 9, max: 120 })),
  });
  const property = fc.property(fc.array(needs, { maxLength: 12 }), (all) => {
    const fixed = all.map(({ code, sleep }) => [...code, ...(sleep ? [wait(sleep)] : [])]);
    const trials = all.map(({ scenario, advice, seconds }, index) =>
      withFix(`v${index}`, [`${advice}:`, ...fixed[index], ...(seconds ? [grace(seconds)] : [])], scenario),
    );
    const fixes = sharedFixesOf(trials);
    expect(fixes).toHaveLength(new Set(all.map(({ advice, code }) => [advice, ...code].join())).size);
    all.forEach(({ advice, seconds }, index) => {
      const [fix, ...others] = fixes.filter((it) => it.trials.includes(trials[index]));
      const lines = linesFor(trials[index], fix);
      const graces = lines.flatMap((line) => /^termination\D+(\d+)/.exec(line)?.[1] ?? []);
      expect([fix.advice.slice(0, -1), others]).toEqual([advice, []]);
      expect(lines.filter((line) => !line.startsWith("termination"))).toEqual(fixed[index]);
      // A trial whose grace period is enough gets none, since another's could be shorter than its own.
      expect(graces.map((it) => Number(it) >= seconds!)).toEqual(seconds ? [true] : []);
    });
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
