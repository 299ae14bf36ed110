import type { LogSummary, UnreadLines } from "../../../model/incident.js";
import { counted, figure } from "../../../text/quantities.js";
import { firstFew, shortened } from "./names.js";

const FILES = { most: 3, width: 60 };
const SHAPE_WIDTH = 100;
/** From this share of the lines that might be requests, those that were not read could change the answer. */
const MANY_UNKNOWN = 0.01;

export const linesIn = (unread: readonly UnreadLines[]): number => unread.reduce((sum, { count }) => sum + count, 0);

export const isUnknown = ({ kind }: UnreadLines): boolean => kind === "unknown";

/** The lines that might be requests come first. */
export const worstUnread = ({ unread }: LogSummary): UnreadLines[] =>
  unread.toSorted((a, b) => Number(isUnknown(b)) - Number(isUnknown(a)) || b.count - a.count);

/** What belongs next to the headline. */
export function unreadWarnings({ lines, requests, unread }: LogSummary): string[] {
  const unknown = linesIn(unread.filter(isUnknown));
  if (unknown === 0 || unknown < (unknown + requests) * MANY_UNKNOWN) return [];
  return [`${figure(unknown)} of ${counted(lines, "line")} could not be read, so these counts may be too low.`];
}

export function logNote({ files, formats, lines, requests, unread }: LogSummary): string {
  const names = files.map((file) => shortened(file, FILES.width));
  const source = firstFew(names, FILES.most) + (formats.length > 0 ? ` (${formats.join(", ")})` : "");
  const rest = unread.length > 0 ? `${counted(linesIn(unread), "line")} gave no request:` : "Every line was read.";
  return `Read ${counted(requests, "request")} from ${counted(lines, "line")} of ${source}. ${rest}`;
}

export const reasonOf = (lines: UnreadLines): string =>
  `${counted(lines.count, isUnknown(lines) ? "unknown line" : "message")}: ${lines.reason}`;

/** The gateway's own messages need no example. */
export function examplesOf(lines: UnreadLines, most: number): string[] {
  return (isUnknown(lines) ? lines.examples.slice(0, most) : []).map(
    ({ file, line, shape }) => `${shortened(file, FILES.width)}:${line}  ${shortened(shape, SHAPE_WIDTH)}`,
  );
}
