import fc from "fast-check";
import { expect, test } from "vitest";
import type { Holding } from "../../../messages.js";
import { completionMsOf, slowWindowOf, windowOf } from "./timing.js";

const SLEEP_5: Holding = {
  kind: "head",
  isSerial: false,
  signalMs: 5000,
  isExact: true,
  graceMs: 30_000,
  routeLagMs: 0,
};

const holdings = fc.record({
  kind: fc.constant("head" as const),
  isSerial: fc.boolean(),
  isExact: fc.boolean(),
  signalMs: fc.nat(60_000),
  graceMs: fc.nat(120_000),
  routeLagMs: fc.nat(20_000),
});

test("a request is held from a second before a sleep ends until three after it", () => {
  const { fromMs } = windowOf(SLEEP_5);
  expect([fromMs, completionMsOf(SLEEP_5, fromMs)]).toEqual([4000, 8000]);
});

test("with no hook, it is held before the pod is known to stop", () => {
  expect(windowOf({ ...SLEEP_5, signalMs: 0 }).fromMs).toBe(-Infinity);
});

test("a short slow request is sent late enough to meet the signal", () => {
  expect(slowWindowOf(SLEEP_5, 900).fromMs).toBe(4700);
});

test("no hold lasts until SIGKILL, which comes 2 s after the signal at the soonest", () => {
  const property = fc.property(holdings, fc.integer({ min: -3000, max: 120_000 }), (holding, openedMs) => {
    const killMs = Math.max(holding.graceMs, holding.signalMs + 2000);
    expect(completionMsOf(holding, openedMs)).toBeLessThanOrEqual(killMs - 1000);
  });
  fc.assert(property, { seed: 1 });
});

test("a single worker is never taken while requests are still routed to it", () => {
  const property = fc.property(holdings, (holding) => {
    expect(windowOf({ ...holding, isSerial: true }).fromMs).toBeGreaterThan(holding.routeLagMs + 1000);
  });
  fc.assert(property, { seed: 1 });
});
