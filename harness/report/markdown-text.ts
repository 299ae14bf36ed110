import { linesOfNote, plainLine } from "../text/plain-text.js";

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };
const ZERO_WIDTH_SPACE = "&#8203;";

/** One line that Markdown shows as it is, in a paragraph, a heading, a list or a table. */
export function markdownText(text: string): string {
  return (
    plainLine(text)
      .replace(/[\\`*_[\]|~#$]|^[-+=]|(?<=^\d+)[.)]|:(?=\/\/)|(?<=www)\./gi, "\\$&")
      .replace(/[&<>]/g, (character) => ENTITIES[character] ?? character)
      // GitHub finds mentions, addresses and issue numbers after it has read the escapes.
      .replace(/@|#(?=\d)/g, `$&${ZERO_WIDTH_SPACE}`)
  );
}

/** A note's first line as text, and any others as a code block. */
export function markdownNote(note: string): string[] {
  const [first = "", ...quoted] = linesOfNote(note);
  if (quoted.length === 0) return [markdownText(first)];
  const longestRun = (quoted.join("\n").match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longestRun + 1);
  return [markdownText(first), `${fence}text`, ...quoted, fence];
}
