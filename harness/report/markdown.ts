import type { ClaimResult, RunResult, TrialResult } from "../analysis/result.js";
import { answerInWords, CLAIM_COLUMNS, claimNotes } from "./content/claim-notes.js";
import { summaryOf } from "./content/matrix-table.js";
import { adviceFor } from "./content/recovery-notes.js";
import { endingNote, runNotes, totals } from "./content/run-notes.js";
import { STREAM_COLUMNS } from "./content/stream-table.js";
import type { Column } from "./content/table.js";
import { lossSummary, namerOf, trialNotes, urgencyOf } from "./content/trial-notes.js";
import { markdownNote, markdownText } from "./markdown-text.js";

const PRESTOP_WIDTH = 40;

/** What matters most comes first, as a pull request comment is read from the top. */
export function renderMarkdown(result: RunResult): string {
  const ending = endingNote(result);
  const blocks = [
    "# drainlab report",
    `**${totals(result).text}**`,
    ...(ending ? [markdownNote(ending).join("\n")] : []),
    ...(result.trials.length > 0 ? trialsBlocks(result.trials) : []),
    ...(result.claims.length > 0 ? claimsBlocks(result.claims) : []),
    "## How it ran",
    list(runNotes(result)),
  ];
  return `${blocks.join("\n\n")}\n`;
}

function trialsBlocks(trials: readonly TrialResult[]): string[] {
  const nameOf = namerOf(trials);
  const { rows, names, settings, results, legend } = summaryOf(trials, PRESTOP_WIDTH);
  return [
    table([...names, ...settings, ...results], rows),
    legend.join(" "),
    ...adviceFor(trials),
    "## Details",
    ...trials.toSorted((a, b) => urgencyOf(b) - urgencyOf(a)).flatMap((trial) => trialBlocks(trial, nameOf(trial))),
  ];
}

function trialBlocks(trial: TrialResult, name: string): string[] {
  const wasTested = trial.streams.some((stream) => stream.sent > 0);
  return [
    `### ${markdownText([name, trial.verdict.toUpperCase(), lossSummary(trial)].join(" · "))}`,
    markdownText(trial.about ?? ""),
    list(trialNotes(trial)),
    ...(wasTested ? ["<details><summary>By stream</summary>", table(STREAM_COLUMNS, trial.streams), "</details>"] : []),
  ].filter(Boolean);
}

function claimsBlocks(claims: readonly ClaimResult[]): string[] {
  const details = claims.toSorted((a, b) => urgencyOf(b) - urgencyOf(a));
  return [
    "## Claims",
    table(CLAIM_COLUMNS, claims),
    ...details.flatMap((claim) => [
      `### ${markdownText(`${claim.id} · ${answerInWords(claim)}`)}`,
      list(claimNotes(claim)),
    ]),
  ];
}

function list(notes: readonly string[]): string {
  return notes.map((note) => `- ${markdownNote(note).join("\n  ")}`).join("\n");
}

function table<Row>(columns: readonly Column<Row>[], rows: readonly Row[]): string {
  return [
    columns.map((column) => column.title),
    columns.map((column) => (column.align === "right" ? "--:" : "---")),
    ...rows.map((row) => columns.map((column) => markdownText(column.text(row)))),
  ]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");
}
