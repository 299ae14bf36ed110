import fc from "fast-check";
import { expect, test } from "vitest";
import { addressesInUse, NO_LAG } from "./lag.js";

const ROLLOUT = [
  { atMs: -Infinity, addresses: ["old"] },
  { atMs: 1000, addresses: ["old", "new"] },
  { atMs: 2000, addresses: ["new"] },
];
const inUse = (routeSeconds, registerSeconds, times) =>
  times.map((atMs) => addressesInUse(ROLLOUT, { routeSeconds, registerSeconds }, atMs).join());

test("a route lag shifts every change", () => {
  expect(inUse(6, 0, [0, 6999, 7000, 7999, 8000])).toEqual(["old", "old", "old,new", "old,new", "new"]);
});

test("a register lag delays only new pods, and can leave none", () => {
  expect(inUse(1, 5, [2999, 3000, 6999, 7000])).toEqual(["old", "", "", "new"]);
});

const histories = fc
  .array(fc.record({ gapMs: fc.integer({ min: 1, max: 5000 }), addresses: fc.subarray(["a", "b", "c"]) }), {
    minLength: 1,
  })
  .map((steps) => {
    let atMs = 0;
    return steps.map(({ gapMs, addresses }) => ({ atMs: (atMs += gapMs), addresses }));
  });

test("uses a pod exactly when it was ready throughout the register lag, a route lag ago", () => {
  const seconds = fc.nat(8);
  const property = fc.property(histories, seconds, seconds, fc.nat(40_000), (history, route, register, nowMs) => {
    const readyAt = (atMs) => addressesInUse(history, NO_LAG, atMs);
    const [fromMs, toMs] = [nowMs - (route + register) * 1000, nowMs - route * 1000];
    const moments = [fromMs, ...history.map(({ atMs }) => atMs).filter((atMs) => atMs > fromMs && atMs <= toMs)];
    expect(addressesInUse(history, { routeSeconds: route, registerSeconds: register }, nowMs)).toEqual(
      ["a", "b", "c"].filter((address) => moments.every((atMs) => readyAt(atMs).includes(address))),
    );
  });
  fc.assert(property, { seed: 1 });
});
