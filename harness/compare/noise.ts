import { max, mean, min, sampleVariance } from "simple-statistics";

const STANDARD_ERRORS = 3;

/** How a number varies from one repeat to the next. */
export interface Noise {
  /** Transforms the number so that large and small values vary by about the same amount. */
  scale(this: void, value: number): number;
  /** The least standard deviation on that scale, since two repeats can agree by chance. */
  floor: number;
}

/** For a number that varies by a share of itself, and by a fixed amount while it is well below `knee`. */
export const inProportion = (knee: number, floor: number): Noise => ({
  scale: (value) => Math.log(value + knee),
  floor,
});

/** Returns 1 if the second run's repeats are higher, -1 if they are lower, and 0 if noise explains the difference. */
export function shiftBetween(before: number[], after: number[], { scale, floor }: Noise): number {
  if (before.length === 0 || after.length === 0) return 0;
  const [from, to] = [before.map(scale), after.map(scale)];
  const limitWith = (varianceOf: (sample: number[]) => number): number =>
    STANDARD_ERRORS * Math.sqrt(varianceOf(from) / from.length + varianceOf(to) / to.length);
  const ownVariance = (sample: number[]): number =>
    Math.max(floor ** 2, sample.length > 1 ? sampleVariance(sample) : 0);
  const shift = mean(to) - mean(from);
  // A bad run often varies more too. That must not hide a shift when even its best repeat is far from the other run.
  const gap = Math.max(min(to) - max(from), min(from) - max(to));
  return Math.abs(shift) > limitWith(ownVariance) || gap > limitWith(() => floor ** 2) ? Math.sign(shift) : 0;
}
