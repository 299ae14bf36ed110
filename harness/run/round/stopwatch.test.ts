import fc from "fast-check";
import { expect, test } from "vitest";
import { createStopwatch } from "./stopwatch.js";

test("every moment counts for the one stage that it was in", () => {
  const span = fc.tuple(fc.constantFrom("deploy", "traffic"), fc.constantFrom(undefined, 1, 2), fc.nat(9000));
  fc.assert(
    fc.property(fc.array(span), (spans) => {
      let nowMs = 500;
      const stages = [];
      const stopwatch = createStopwatch(stages, () => ({ durationMs: nowMs, machineCpuMs: 2 * nowMs, ownCpuMs: 7 }));
      for (const [stage, round, ms] of spans) {
        stopwatch.begin(stage, round);
        nowMs += ms;
      }
      stopwatch.stop();
      expect(stages).toHaveLength(new Set(spans.map(([stage, round]) => `${stage} ${round}`)).size);
      for (const { stage, round, ...times } of stages) {
        const durationMs = spans.reduce((sum, it) => sum + (it[0] === stage && it[1] === round ? it[2] : 0), 0);
        expect(times).toEqual({ durationMs, machineCpuMs: 2 * durationMs, ownCpuMs: 0 });
      }
    }),
    { seed: 1 },
  );
});
