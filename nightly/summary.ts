import { EXIT } from "../harness/basics/errors.js";
import { markdownText } from "../harness/report/markdown-text.js";
import { plainText } from "../harness/text/plain-text.js";
import { exitCodeOfNight } from "./judge.js";
import type { StepResult } from "./parts.js";

const WORDS: Record<number, string> = {
  [EXIT.expected]: "green",
  [EXIT.unexpected]: "RED",
  [EXIT.inconclusive]: "INCONCLUSIVE",
};

export const wordFor = (exitCode: number): string => WORDS[exitCode] ?? "NOT RUN TO ITS END";

/** Markdown, for a job summary. `pending` are the steps that have not ended, without which a night is never green. */
export function renderSummary(steps: StepResult[], pending: string[]): string {
  const word = wordFor(exitCodeOfNight(steps) || (pending.length > 0 ? EXIT.environment : EXIT.expected));
  const rows = [
    ["Step", "Result", "Time", "Summary"],
    ["---", "---", "---:", "---"],
    ...steps.map(({ name, exitCode, durationMs, summary }) => [
      name,
      wordFor(exitCode),
      durationMs === undefined ? "" : `${(durationMs / 60_000).toFixed(1)} min`,
      markdownText(summary),
    ]),
    ...pending.map((name) => [name, wordFor(EXIT.environment), "", ""]),
  ];
  const blocks = [
    `# drainlab nightly: ${word}`,
    rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n"),
    ...steps.flatMap(({ name, details }) => (details ? [`## ${name}`, plainText(details).replace(/^/gm, "    ")] : [])),
  ];
  return `${blocks.join("\n\n")}\n`;
}
