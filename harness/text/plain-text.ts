import { stripVTControlCharacters } from "node:util";

const LINE_BREAKS = /\r\n?|[\u2028\u2029]/g;
// Bidirectional controls would let one cell reorder the rest of its line. XML has no place for noncharacters.
const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Noncharacter_Code_Point}]/gu;

/** Makes text from a user or a pod safe to print: it can no longer move the cursor, set colours or hide output. */
export function plainText(text: string): string {
  return stripVTControlCharacters(text).replace(LINE_BREAKS, "\n").replaceAll("\t", "  ").replace(CONTROLS, "\uFFFD");
}

/** Like `plainText`, for a place that holds one line. */
export function plainLine(text: string): string {
  return plainText(text)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join(" ");
}

/** A note's first line is drainlab's own text. Any later lines are quoted output or code. */
export const linesOfNote = (note: string): string[] => plainText(note).trimEnd().split("\n");

/** A bar marks the quoted lines, so that a pod's log cannot pass for our text, or for a command to a CI runner. */
export function quotedLines(note: string, indent: string): string[] {
  return linesOfNote(note).map((line, index) => (index === 0 ? indent + line : `${indent}  | ${line}`).trimEnd());
}
