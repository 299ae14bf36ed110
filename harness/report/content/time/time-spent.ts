import type { Shutdown } from "../../../model/result.js";

/**
 * How a pod spent its grace period, in tenths of a second. What is unknown is null. If none of the three parts is, they
 * add up to `usedMs`. `usedMs` and `slackMs` add up to `graceMs`.
 */
export interface TimeSpent {
  /** From the start of the grace period to the hook, or to the signal if there is no hook. */
  delayMs: number | null;
  preStopMs: number | null;
  drainMs: number | null;
  usedMs: number | null;
  graceMs: number | null;
  slackMs: number | null;
}

const rounded = (ms: number): number => Math.round(Math.max(0, ms) / 100) * 100;

/** It rounds the moments between the parts, and not the parts, whose errors would add up. */
export function timeSpentOf(shutdown: Shutdown): TimeSpent {
  const { preStopMs: hookMs, drainMs, exitMs, slackMs } = shutdown;
  const graceMs = shutdown.graceMs === null ? null : rounded(shutdown.graceMs);
  // A critical pod's grace period starts later than its node's shutdown, from which `exitMs` counts.
  const endMs = shutdown.graceMs === null || slackMs === null ? exitMs : shutdown.graceMs - slackMs;
  const unknown = { delayMs: null, preStopMs: hookMs === null ? null : rounded(hookMs), drainMs: null };
  if (endMs === null) return { ...unknown, usedMs: null, graceMs, slackMs: null };

  const usedMs = rounded(endMs);
  const total = { usedMs, graceMs, slackMs: graceMs === null ? null : graceMs - usedMs };
  if (drainMs === null) return { ...unknown, ...total };
  const signalAtMs = rounded(endMs - drainMs);
  if (hookMs === null) return { ...unknown, drainMs: usedMs - signalAtMs, ...total };
  const hookAtMs = rounded(endMs - drainMs - hookMs);
  return { delayMs: hookAtMs, preStopMs: signalAtMs - hookAtMs, drainMs: usedMs - signalAtMs, ...total };
}
