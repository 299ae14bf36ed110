import fc from "fast-check";
import { expect, test } from "vitest";
import { SEEDED } from "../report/testing/awkward-text.js";
import { stream } from "../report/testing/results.js";
import { lossesOf } from "./losses.js";

test("ECONNRESET takes CLOSED too, and Other takes the rest", () => {
  const streams = [stream({ 502: 1, 504: 2, CLOSED: 4, TIMEOUT: 8 }), stream({ ECONNRESET: 16, ECONNREFUSED: 32 })];
  expect(lossesOf(streams)).toEqual({
    sent: 600,
    lost: 63,
    byColumn: { 502: 1, ECONNRESET: 20, ECONNREFUSED: 32, Other: 10 },
  });
});

test("the columns add up to the errors", () => {
  const error = fc.oneof(fc.constantFrom("502", "503", "CLOSED", "ECONNRESET", "ECONNREFUSED"), fc.string());
  const sum = (counts: number[]) => counts.reduce((total, count) => total + count, 0);
  fc.assert(
    fc.property(fc.array(fc.dictionary(error, fc.nat(20))), (errors) => {
      const { lost, byColumn } = lossesOf(errors.map((counts) => stream(counts)));
      expect(lost).toBe(sum(errors.flatMap(Object.values)));
      expect(sum(Object.values(byColumn))).toBe(lost);
    }),
    SEEDED,
  );
});
