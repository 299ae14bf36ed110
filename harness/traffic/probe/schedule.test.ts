import fc from "fast-check";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { LIMITS } from "../../input/limits.js";
import { GRAIN_MS, onSchedule } from "./schedule.js";

beforeEach(() => void vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] }));
afterEach(() => void vi.useRealTimers());

test("streams that share the timer each keep their own rate, and none is later than the grain", () => {
  const rates = fc.array(fc.integer(LIMITS.rate), { minLength: 1, maxLength: 6 });
  fc.assert(
    fc.property(rates, (rates) => {
      const delays = rates.map((): number[] => []);
      const cancels = rates.map((rate, index) => onSchedule(rate, (lateMs) => delays[index].push(lateMs)));
      vi.advanceTimersByTime(3000);
      for (const cancel of cancels) cancel();
      rates.forEach((rate, index) => expect(Math.abs(delays[index].length - 3 * rate)).toBeLessThanOrEqual(1));
      expect(Math.max(...delays.flat())).toBeLessThanOrEqual(GRAIN_MS);
      expect(vi.getTimerCount()).toBe(0);
    }),
    { seed: 1, numRuns: 30 },
  );
});

test("a stream that ends leaves the others running", () => {
  const [first, second] = [vi.fn(), vi.fn()];
  const [cancelFirst, cancelSecond] = [onSchedule(10, first), onSchedule(10, second)];
  cancelFirst();
  vi.advanceTimersByTime(1000);
  cancelSecond();
  expect(first).not.toHaveBeenCalled();
  expect(second.mock.calls.length).toBeGreaterThanOrEqual(9);
});

test("after a stall every request that was due is sent, and says how late it is", () => {
  const delays: number[] = [];
  const cancel = onSchedule(10, (lateMs) => delays.push(lateMs));
  const now = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 1000);
  vi.advanceTimersToNextTimer();
  cancel();
  now.mockRestore();
  expect(delays).toHaveLength(10);
  expect(delays[0]).toBeGreaterThan(900);
});
