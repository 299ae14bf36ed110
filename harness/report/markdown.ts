import type { ClaimResult, Outcome, RunResult, TrialResult } from "../model/result.js";
import { counted } from "../text/quantities.js";
import { answerInWords, CLAIM_COLUMNS, claimNotes } from "./content/claim-notes.js";
import { summaryOf } from "./content/matrix-table.js";
import { adviceFor } from "./content/recovery-notes.js";
import { endingNote, runNotes, totals } from "./content/run-notes.js";
import { SERVER_COLUMNS, serverRows } from "./content/server-table.js";
import { STREAM_COLUMNS } from "./content/stream-table.js";
import { SUMMARY_LEGEND } from "./content/summary-table.js";
import type { Column } from "./content/table.js";
import { lossSummary, namerOf, trialNotes, urgencyOf } from "./content/trial-notes.js";
import { markdownNote, markdownText } from "./markdown-text.js";

const PRESTOP_WIDTH = 40;
// GitHub refuses a comment of more than 65,536 characters. The rest is for whatever a job puts around the report.
const MOST_CHARACTERS = 60_000;
const MOST_IN_NOTE = 4000;

/** When the report is too long, whole parts are left out, starting with the least urgent. */
interface Part {
  blocks: string[];
  urgency: number;
}

// Both are above the urgency of any trial.
const TABLES = 10;
const ALWAYS = 11;

/** What matters most comes first, as a pull request comment is read from the top. */
export function renderMarkdown(result: RunResult): string {
  const ending = endingNote(result);
  const opening = ["# drainlab report", `**${totals(result).text}**`];
  if (ending) opening.push(noteLines(ending).join("\n"));
  const parts = [
    { blocks: opening, urgency: ALWAYS },
    ...(result.trials.length > 0 ? trialsParts(result.trials) : []),
    ...(result.claims.length > 0 ? claimsParts(result.claims) : []),
    { blocks: ["## How it ran", list(runNotes(result))], urgency: ALWAYS },
  ];
  const kept = partsThatFit(parts);
  const blocks = parts.filter((part) => kept.has(part)).flatMap((part) => part.blocks);
  if (kept.size < parts.length)
    blocks.push(
      `For lack of room, ${counted(parts.length - kept.size, "section is", "sections are")} only in report.html.`,
    );
  return `${blocks.join("\n\n")}\n`;
}

function partsThatFit(parts: Part[]): Set<Part> {
  const kept = new Set<Part>();
  let room = MOST_CHARACTERS;
  for (const part of parts.toSorted((a, b) => b.urgency - a.urgency)) {
    const length = part.blocks.join("\n\n").length + 2;
    if (length > room && part.urgency !== ALWAYS) continue;
    kept.add(part);
    room -= length;
  }
  return kept;
}

function trialsParts(trials: readonly TrialResult[]): Part[] {
  const nameOf = namerOf(trials);
  const { rows, names, settings, results } = summaryOf(trials, { preStopWidth: PRESTOP_WIDTH });
  const blocks = [table([...names, ...settings, ...results], rows), SUMMARY_LEGEND, ...adviceFor(trials)];
  const servers = serverRows(trials);
  if (servers.length > 0) blocks.push(table(SERVER_COLUMNS, servers));
  return [{ blocks, urgency: TABLES }, ...detailsOf(trials, "trial", (trial) => trialBlocks(trial, nameOf(trial)))];
}

function trialBlocks(trial: TrialResult, name: string): string[] {
  const wasTested = trial.streams.some((stream) => stream.sent > 0);
  return [
    heading(name, trial.verdict.toUpperCase(), lossSummary(trial)),
    markdownText(trial.about ?? ""),
    list([...trialNotes(trial), ...(urgencyOf(trial) > 0 ? stepNotes(trial) : [])]),
    ...(wasTested ? ["<details><summary>By stream</summary>", table(STREAM_COLUMNS, trial.streams), "</details>"] : []),
  ].filter(Boolean);
}

/** Whoever reads a pull request does not have the run's folder, so the patch is spelled out. */
function stepNotes({ patch, command }: TrialResult): string[] {
  return [...(patch ? [`The patch:\n${patch.text}`] : []), `Repeat it:\n${command}`];
}

function claimsParts(claims: readonly ClaimResult[]): Part[] {
  return [
    { blocks: ["## Claims", table(CLAIM_COLUMNS, claims)], urgency: TABLES },
    ...detailsOf(claims, "claim", (claim) => [heading(claim.id, answerInWords(claim)), list(claimNotes(claim))]),
  ];
}

/** Those that ended as expected are folded away. */
function detailsOf<Item extends { outcome: Outcome }>(
  items: readonly Item[],
  noun: string,
  blocksOf: (item: Item) => string[],
): Part[] {
  const parts = items
    .map((item) => ({ blocks: blocksOf(item), urgency: urgencyOf(item) }))
    .sort((a, b) => b.urgency - a.urgency);
  const expected = parts.filter(({ urgency }) => urgency === 0);
  if (expected.length === 0) return parts;
  const summary = `<details><summary>${counted(expected.length, noun)} that ended as expected</summary>`;
  return [
    ...parts.filter(({ urgency }) => urgency > 0),
    { blocks: [summary], urgency: ALWAYS },
    ...expected,
    { blocks: ["</details>"], urgency: ALWAYS },
  ];
}

const heading = (...parts: string[]): string => `### ${markdownText(parts.join(" · "))}`;

const noteLines = (note: string): string[] =>
  markdownNote(
    note.length > MOST_IN_NOTE ? `${note.slice(0, MOST_IN_NOTE / 2)}…${note.slice(-MOST_IN_NOTE / 2)}` : note,
  );

function list(notes: readonly string[]): string {
  return notes.map((note) => `- ${noteLines(note).join("\n  ")}`).join("\n");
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
