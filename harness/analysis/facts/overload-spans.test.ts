import fc from "fast-check";
import { expect, test } from "vitest";
import { overloadAround, overloadSpansOf } from "./overload-spans.js";
import type { Overload, Span } from "./overload.js";

const overload = (span: Span, delayMs = 1): Overload => ({ ...span, delayMs, evidence: "" });

test("an overload reaches from 2 s before it to 10 s after it", () => {
  const span = fc
    .tuple(fc.nat(100), fc.nat(20))
    .map(([from, length]) => ({ fromMs: from * 1000, toMs: (from + length) * 1000 }));
  const property = fc.property(fc.array(span, { maxLength: 6 }), span, (spans, asked) => {
    const isNear = spans.some(({ fromMs, toMs }) => fromMs - 2000 <= asked.toMs && asked.fromMs <= toMs + 10_000);
    expect(overloadAround(overloadSpansOf(spans.map((each) => overload(each))), asked) !== undefined).toBe(isNear);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("the worst one is the evidence", () => {
  const at = (fromMs: number, delayMs: number): Overload => overload({ fromMs, toMs: fromMs }, delayMs);
  const spells = overloadSpansOf([at(0, 1), at(30_000, 2), at(31_000, 4), at(60_000, 3), at(90_000, 5)]);
  expect(overloadAround(spells, { fromMs: 0, toMs: 60_000 })?.delayMs).toBe(4);
});
