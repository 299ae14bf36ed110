import fc from "fast-check";
import { expect, it } from "vitest";
import { formatSeconds, parseSeconds } from "./duration.js";

it.each([90, "90", "90s", "90 s", "1.5m", "1m30s", "90000ms", "0.025h"])("reads %j as 90 seconds", (input) => {
  expect(parseSeconds(input)).toBe(90);
});

it.each(["", "s", "thirty", "1,5s", "3M", "1e3", "0x10", "1:30", NaN, Infinity])("does not read %j", (input) => {
  expect(parseSeconds(input)).toBeUndefined();
});

it("reads back what it writes", () => {
  fc.assert(
    fc.property(fc.integer({ min: 0, max: 3_600_000 }), (ms) => parseSeconds(formatSeconds(ms / 1000)) === ms / 1000),
    { seed: 1 },
  );
});
