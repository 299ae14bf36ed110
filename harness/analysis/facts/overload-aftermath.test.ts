import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { insert, judge, record, type Written } from "../testing/record.js";
import { LOSS, type RequestScript } from "../testing/script.js";
import { fail, inconclusive, summaryOf } from "../testing/verdicts.js";
import { withBacklogs } from "./overload-aftermath.js";

// By itself, this stall excuses what fails until 16.6 s.
const STALL = { atMs: 5000, tookMs: 1600 };
const LATER_LOSS = { ...LOSS, atMs: 23_000 };
const OVERLOADED = "The machine was overloaded in repeat 1: a request to an undisrupted pod was 1.5 s late";

const slowAt = (times: number[], more: Partial<RequestScript> = {}) =>
  times.map((atMs) => ({ atMs, tookMs: 3000, ...more }));
const BACKLOG = [6000, 8500, 11_000];

describe("a backlog", () => {
  const after = (requests: RequestScript[]) => record({ control: [STALL], requests: [...requests, LATER_LOSS] });

  test("that an overload left is part of it", () => {
    const written = after(slowAt(BACKLOG));
    expect(summaryOf(written)).toEqual(inconclusive(OVERLOADED));
    expect(judge(written).causes).toEqual({ overloaded: 1 });
  });

  test.each([
    ["ends at the first gap", slowAt([6000, 9500, 12_000])],
    ["is not one that began after the overload", slowAt([7000, 9500, 12_000])],
    ["is not made of failures", slowAt(BACKLOG, { error: "TIMEOUT" })],
    ["is not made of requests that asked for a long time", slowAt(BACKLOG, { workMs: 3000 })],
  ])("%s", (_, requests) => {
    expect(summaryOf(after(requests))).toEqual(fail([], OVERLOADED));
  });

  test("is not the usual time of a slow service", () => {
    const always = slowAt(Array.from({ length: 200 }, (_, index) => 2000 + index * 100));
    expect(summaryOf(after(always))).toEqual(fail([], OVERLOADED));
  });

  test("with no overload excuses nothing", () => {
    expect(summaryOf(record({ requests: [...slowAt(BACKLOG), LATER_LOSS] }))).toEqual(fail());
  });

  test("lengthens an overload to the first moment at which no answer is late", () => {
    const span = fc.tuple(fc.nat(60), fc.nat(10)).map(([fromMs, length]) => ({ fromMs, toMs: fromMs + length }));
    const property = fc.property(span, fc.array(span, { maxLength: 12 }), (stall, late) => {
      let endMs = stall.toMs;
      while (late.some(({ fromMs, toMs }) => fromMs <= endMs && endMs < toMs)) endMs++;
      const overload = { ...stall, delayMs: 1, evidence: "" };
      expect(withBacklogs([overload], late)).toEqual([{ ...overload, toMs: endMs }]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe("a pod that is unready", () => {
  const withLapse = (fromMs: number, toMs?: number) => {
    const setReady = (written: Written, atMs: number, ready: boolean) => {
      const endpoints = [{ pod: "lapsing", address: "10.0.0.99", ready, serving: ready, terminating: false }];
      return insert(written, "own", "kubernetes", atMs, { type: "endpoints", endpoints });
    };
    const wasReady = setReady(record({ control: [STALL], requests: [LATER_LOSS] }), 100, true);
    const unready = setReady(wasReady, fromMs, false);
    return toMs === undefined ? unready : setReady(unready, toMs, true);
  };

  test("after an overload is part of it until it is ready again", () => {
    expect(summaryOf(withLapse(15_000, 22_000))).toEqual(inconclusive(OVERLOADED));
  });

  test("well after an overload, or for good, excuses nothing", () => {
    expect(summaryOf(withLapse(17_000, 22_000))).toEqual(fail([], OVERLOADED));
    expect(summaryOf(withLapse(15_000))).toEqual(fail([], OVERLOADED));
  });
});
