/** Each reader of a time returns NaN for a text that is none. */
import type { LoggedRequest } from "../request.js";

export const COMMON_TIME = String.raw`\d\d/[A-Z][a-z]{2}/\d{4}:\d\d:\d\d:\d\d [+-]\d{4}`;

const HALF_A_SECOND_MS = 500;
/** A prefix that is further off than this shows when a buffer was flushed, or is from another clock. */
const PREFIX_AGREES_MS = 1000;

/** Many lines in a row have the same second. */
function rememberingLast(parse: (text: string) => number): (text: string) => number {
  let [lastText, lastMs] = ["", NaN];
  return (text) => {
    if (text !== lastText) [lastText, lastMs] = [text, parse(text)];
    return lastMs;
  };
}

export const commonTimeMs = rememberingLast((text) => Date.parse(text.replace(":", " ").replaceAll("/", " ")));

const ISO_TIME = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?(Z|[+-]\d\d:?\d\d)$/;
const isoSecondMs = rememberingLast(Date.parse);

/** It must have a zone, or the answer would depend on the machine that reads the log. */
export function isoTimeMs(text: string): number {
  const parts = ISO_TIME.exec(text);
  return parts ? isoSecondMs(`${parts[1]}${parts[3]}`) + Number(parts[2] ?? 0) * 1000 : NaN;
}

export type Start = Pick<LoggedRequest, "startMs" | "errorMs">;

/** `earliestMs` is the start by a time that was cut to whole seconds. A line is written when its request ends. */
export function startWithinSecond(earliestMs: number, tookMs: number, writtenAtMs = NaN): Start {
  const [byLine, byPrefix] = [earliestMs + HALF_A_SECOND_MS, writtenAtMs - tookMs];
  return Math.abs(byPrefix - byLine) <= PREFIX_AGREES_MS
    ? { startMs: byPrefix, errorMs: 0 }
    : { startMs: byLine, errorMs: HALF_A_SECOND_MS };
}

/** Whether a `Date` can hold it, with room to spare. */
export const isTime = (ms: number): boolean => ms >= 0 && ms < 1e14;
