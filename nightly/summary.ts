import { EXIT } from "../harness/basics/errors.js";
import { markdownText } from "../harness/report/markdown-text.js";
import { plainText } from "../harness/text/plain-text.js";
import { exitCodeOfNight } from "./judge.js";
import type { Part } from "./parts.js";

const WORDS: Record<number, string> = {
  [EXIT.expected]: "green",
  [EXIT.unexpected]: "RED",
  [EXIT.inconclusive]: "INCONCLUSIVE",
};

export const wordFor = (exitCode: number): string => WORDS[exitCode] ?? "NOT RUN TO ITS END";

/** Markdown, for a job summary. `pending` are the parts that have not ended, without which a night is never green. */
export function renderSummary(parts: Part[], pending: string[]): string {
  const word = wordFor(exitCodeOfNight(parts) || (pending.length > 0 ? EXIT.environment : EXIT.expected));
  const rows = [
    ["Part", "Result", "Summary"],
    ["---", "---", "---"],
    ...parts.map(({ name, exitCode, summary }) => [name, wordFor(exitCode), markdownText(summary)]),
    ...pending.map((name) => [name, wordFor(EXIT.environment), ""]),
  ];
  const blocks = [
    `# drainlab nightly: ${word}`,
    rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
    ...parts.flatMap(({ name, details }) => (details ? [`## ${name}`, plainText(details).replace(/^/gm, "    ")] : [])),
  ];
  return `${blocks.join("\n\n")}\n`;
}
