import fc from "fast-check";
import { expect, test } from "vitest";
import { includes, joined } from "./spans.js";

test("joined spans cover the same times, each of them once", () => {
  const span = fc.tuple(fc.nat(40), fc.nat(10)).map(([fromMs, length]) => ({ fromMs, toMs: fromMs + length }));
  const times = Array.from({ length: 102 }, (_, index) => index / 2);
  const property = fc.property(fc.array(span), (spans) => {
    const all = joined(spans);
    expect(times.map((atMs) => all.filter((it) => includes(it, atMs)).length)).toEqual(
      times.map((atMs) => Number(spans.some((it) => includes(it, atMs)))),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 100 });
});
