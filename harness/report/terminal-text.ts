/** What the reports for a terminal have in common: colours, and blocks of lines. */
import { styleText } from "node:util";
import { quotedLines } from "../text/plain-text.js";
import type { Tone } from "./content/table.js";

const STYLES = { good: "green", bad: "red", doubtful: "yellow", heading: "bold" } as const;

export type Paint = (text: string, style: Tone | "heading" | undefined) => string;

export function painter({ color }: { color: boolean }): Paint {
  return (text, style) => (color && style ? styleText(STYLES[style], text, { validateStream: false }) : text);
}

/** A heading with its notes indented under it. */
export function notesBlock(heading: string, notes: string[]): string[] {
  return [heading, ...notes.flatMap((note) => quotedLines(note, "  "))];
}

/** Puts an empty line between the blocks, and skips those that have no lines. */
export function joinBlocks(blocks: string[][]): string {
  return blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}
