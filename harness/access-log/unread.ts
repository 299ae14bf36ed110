/** Counts the lines that gave no request. */
import type { UnreadLines } from "../model/incident.js";
import type { Unread } from "./formats/format.js";
import { detached } from "./formats/names.js";

const EXAMPLES = 3;
const SHAPE_LENGTH = 70;

export function shapeOf(text: string): string {
  const shape = text
    .replaceAll("\t", " ")
    .replace(/(?! )[\p{C}\p{Z}]/gu, "")
    // Beyond ASCII, symbols can spell something too.
    .replace(/[a-zA-Z\P{ASCII}]+/gu, (run) => run.replace(/\P{N}+/gu, "a").replace(/\p{N}+/gu, "0"))
    .replace(/\d+/g, "0");
  return detached(shape.slice(0, SHAPE_LENGTH));
}

export const linesIn = (unread: UnreadLines[]): number => unread.reduce((sum, { count }) => sum + count, 0);

export class UnreadTally {
  readonly #byReason = new Map<string, UnreadLines>();

  add(why: Unread, file: string, line: number, text: string): void {
    const lines = this.#linesOf(why);
    lines.count++;
    if (lines.examples.length < EXAMPLES) lines.examples.push({ file, line, shape: shapeOf(text) });
  }

  addAll(why: Unread, count: number, examples: UnreadLines["examples"]): void {
    const lines = this.#linesOf(why);
    lines.count += count;
    lines.examples = [...lines.examples, ...examples].slice(0, EXAMPLES);
  }

  /** The most lines come first. */
  list(): UnreadLines[] {
    return [...this.#byReason.values()].sort((a, b) => b.count - a.count);
  }

  #linesOf({ kind, reason }: Unread): UnreadLines {
    let lines = this.#byReason.get(reason);
    if (!lines) this.#byReason.set(reason, (lines = { kind, reason, count: 0, examples: [] }));
    return lines;
  }
}
