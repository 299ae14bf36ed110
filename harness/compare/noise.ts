import { mean, sampleVariance } from "simple-statistics";

const STANDARD_ERRORS = 3;

/** The least spread that repeats are taken to have, since two of them can agree by chance. */
export interface Floor {
  absolute: number;
  /** As a share of the larger mean. */
  relative: number;
}

/** By how much the mean rose from one run's repeats to the other's, or 0 if noise can account for that. */
export function shiftBetween(before: number[], after: number[], floor: Floor): number {
  if (before.length === 0 || after.length === 0) return 0;
  const [from, to] = [mean(before), mean(after)];
  const least = Math.max(floor.absolute, floor.relative * Math.max(Math.abs(from), Math.abs(to)));
  const errorOf = (sample: number[]): number =>
    Math.max(least ** 2, sample.length > 1 ? sampleVariance(sample) : 0) / sample.length;
  return Math.abs(to - from) > STANDARD_ERRORS * Math.sqrt(errorOf(before) + errorOf(after)) ? to - from : 0;
}
