import { stripVTControlCharacters } from "node:util";

const LINE_BREAKS = /\r\n?|[\u2028\u2029]/g;
// Bidirectional controls would let one cell reorder the rest of its line.
const CONTROLS = /(?!\n)[\p{Cc}\p{Bidi_Control}]/gu;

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
