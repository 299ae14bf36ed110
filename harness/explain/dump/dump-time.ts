import { z } from "zod";
import type { Problems } from "../../input/problems.js";
import { mismatch } from "../../text/wording.js";
import { span } from "../evidence.js";
import { timeText } from "../objects.js";

// A healthy node writes its status every 5 minutes, so a fresh dump can look that old.
const STALE_MS = 10 * 60_000;
const CLOCK_SKEW_MS = 60_000;

/** Undefined for a time with no zone: Kubernetes prints UTC, and people think in local time. */
export function parseTime(text: string): number | undefined {
  const iso = text
    .trim()
    .toUpperCase()
    .replace(/^([\d-]+) /, "$1T")
    .replace(/(T\d\d:\d\d)(?![:\d])/, "$1:00")
    .replace(/ ?([+-]\d\d)(\d\d)$/, "$1:$2");
  return z.iso.datetime({ offset: true }).safeParse(iso).success ? Date.parse(iso) : undefined;
}

/** The time that a flag gives, if it is given and is one. */
export function timeOfFlag(flag: string, text: string | undefined, problems: Problems): number | undefined {
  const atMs = text === undefined ? undefined : parseTime(text);
  if (text !== undefined && atMs === undefined)
    problems.about(
      flag,
      mismatch("a time with its zone, such as 2025-03-01T12:00:00Z or 2025-03-01T13:00+01:00", text),
    );
  return atMs;
}

/** Warns if the time at which the pods are judged does not fit the dump's timestamps. */
export function timeNotes(newestMs: number, atMs: number, wasGiven: boolean): string[] {
  if (newestMs === 0) return [];
  const newest = timeText(newestMs);
  if (newestMs - atMs > CLOCK_SKEW_MS)
    return [`The dump has a timestamp from ${span(newestMs - atMs)} later, ${newest}, so it shows a later state.`];
  if (wasGiven || atMs - newestMs < STALE_MS) return [];
  return [
    `The dump's newest timestamp is ${span(atMs - newestMs)} old, and a grace period may not have been over when it was taken. ` +
      `Give that time with --at, such as --at ${newest}`,
  ];
}
