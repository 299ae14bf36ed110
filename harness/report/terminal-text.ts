/** What the reports for a terminal have in common: colours, and blocks of lines. */
import { styleText } from "node:util";
import stringWidth from "string-width";
import { quotedLines } from "../text/plain-text.js";
import type { Tone } from "./content/table.js";

export const WIDTH = 120;

const STYLES = { good: "green", bad: "red", doubtful: "yellow", heading: "bold" } as const;

export type Paint = (text: string, style: Tone | "heading" | undefined) => string;

export function painter({ color }: { color: boolean }): Paint {
  return (text, style) => (color && style ? styleText(STYLES[style], text, { validateStream: false }) : text);
}

/** Breaks one line of prose at its spaces. The later lines are indented further. */
export function wrappedLines(text: string, indent: string): string[] {
  // A line that began with "::" or "|" could pass for a command to a CI runner, or for quoted output.
  const [first = "", ...words] = text.split(/ (?![\s|]|::|$)/);
  const lines = [indent + first];
  for (const word of words) {
    const longer = `${lines.at(-1)} ${word}`;
    if (stringWidth(longer) <= WIDTH) lines[lines.length - 1] = longer;
    else lines.push(`${indent}  ${word}`);
  }
  return lines;
}

/** A note with its prose wrapped. Its code or quoted output stays as it is. */
export function noteLines(note: string, indent: string): string[] {
  const [first = "", ...quoted] = quotedLines(note, indent);
  return [...wrappedLines(first.slice(indent.length), indent), ...quoted];
}

/** A heading with its notes indented under it. */
export function notesBlock(heading: string, notes: string[]): string[] {
  return [heading, ...notes.flatMap((note) => noteLines(note, "  "))];
}

/** Puts an empty line between the blocks, and skips those that have no lines. */
export function joinBlocks(blocks: string[][]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}
