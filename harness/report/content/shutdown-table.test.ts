import fc from "fast-check";
import { expect, test } from "vitest";
import type { Shutdown } from "../../model/result.js";
import { failing, shutdown } from "../testing/results.js";
import { BUDGET_COLUMNS, shutdownNotes } from "./shutdown-table.js";

const noteOf = (changes: Partial<Shutdown>) =>
  shutdownNotes(failing({ shutdowns: [shutdown({ routeLagMs: null, ...changes })] }))[0]!;
const cellsOf = (changes: Partial<Shutdown>) => BUDGET_COLUMNS.map((column) => column.text(shutdown(changes)));
const tenthsIn = (text: string) => (text.match(/-?[\d.]+(?= s\b)/g) ?? []).map((it) => Math.round(Number(it) * 10));
const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

const KILLED = { preStopMs: 0, drainMs: 8200, graceMs: 8000, slackMs: -1000 };

test.each([
  [{}, "3.1 s preStop + 4 s drain = 7.1 s of 20 s grace, slack 12.9 s", { drainMs: 4000 }],
  [KILLED, "0.8 s delay + 8.2 s drain = 9 s of 8 s grace, slack -1 s", {}],
  [KILLED, "0.8 s delay + 8.2 s with no sign of SIGTERM = 9 s of 8 s grace, slack -1 s", { ignoredSignal: true }],
  [KILLED, "0.8 s before the signal + 8.2 s drain = 9 s of 8 s grace, slack -1 s", { preStopMs: null }],
  [KILLED, "~9 s of 8 s grace, slack ~-1 s", { preStopMs: null, drainMs: null, toTheSecond: ["exitMs", "slackMs"] }],
])("the time of a shutdown is told in its parts (%#)", (times, words, changes) => {
  expect(noteOf({ ...times, ...changes })).toBe(`Shutdown at worst: ${words}.`);
});

test("a pod that ignored its signal has no drain in the table, and one that nothing waited for no slack", () => {
  expect(cellsOf({ ...KILLED, ignoredSignal: true })).toEqual([
    "0.8 s",
    "0 s",
    "none, ran on 8.2 s",
    "9 s",
    "8 s",
    "-1 s",
  ]);
  expect(cellsOf({ graceMs: null, slackMs: null })).toEqual(["0.1 s", "3.1 s", "3.9 s", "7.1 s", "-", "-"]);
});

const ms = fc.integer({ min: 0, max: 60_000 });
const shutdowns = fc.record({
  preStopMs: fc.option(ms),
  drainMs: fc.option(ms),
  graceMs: fc.integer({ min: 0, max: 60 }).map((seconds) => seconds * 1000),
  slackMs: fc.integer({ min: -60_000, max: 60_000 }),
  ignoredSignal: fc.constantFrom(true, undefined),
  toTheSecond: fc.subarray(["hookStartMs", "preStopMs", "exitMs", "drainMs", "slackMs"]),
});
const MANY = { seed: 1, numRuns: 1000 };

test("the numbers add up as they are printed, whatever was measured", () => {
  const property = fc.property(shutdowns, (times) => {
    const [used, grace, slack] = tenthsIn(noteOf(times)).slice(-3);
    expect(used + slack).toBe(grace);
    if (times.drainMs !== null) expect(sum(tenthsIn(noteOf(times)).slice(0, -3))).toBe(used);
    const cells = tenthsIn(cellsOf(times).join(" "));
    expect(cells.slice(-3)).toEqual([used, grace, slack]);
    if (cells.length === 6) expect(sum(cells.slice(0, 3))).toBe(used);
    expect(Math.min(...cells.slice(0, -1))).toBeGreaterThanOrEqual(0);
  });
  fc.assert(property, MANY);
});

test("rounding moves no part by more than a tenth of a second", () => {
  const property = fc.property(ms, ms, ms, (delayMs, preStopMs, drainMs) => {
    const slackMs = 30_000 - delayMs - preStopMs - drainMs;
    const measured = [delayMs, preStopMs, drainMs, 30_000 - slackMs, 30_000, slackMs];
    const shown = tenthsIn(cellsOf({ preStopMs, drainMs, graceMs: 30_000, slackMs }).join(" "));
    measured.forEach((time, index) => expect(Math.abs(shown[index] * 100 - time)).toBeLessThanOrEqual(100));
  });
  fc.assert(property, MANY);
});
