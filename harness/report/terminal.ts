import stringWidth from "string-width";
import type { ClaimResult, RunResult, TrialResult } from "../model/result.js";
import { nameOfStream } from "../model/streams.js";
import { alignedLines } from "../text/columns.js";
import { plainLine, quotedLines } from "../text/plain-text.js";
import { answerInWords, CLAIM_COLUMNS, claimNotes } from "./content/claim-notes.js";
import { summaryOf, type SummaryRow } from "./content/matrix-table.js";
import { adviceFor } from "./content/recovery-notes.js";
import { endingNote, runNotes, totals } from "./content/run-notes.js";
import { describeErrors } from "./content/stream-table.js";
import { OUTCOME_TONES, VERDICT_TONES, type Column } from "./content/table.js";
import { lossSummary, namerOf, trialNotes, urgencyOf } from "./content/trial-notes.js";
import { joinBlocks, notesBlock, painter, type Paint } from "./terminal-text.js";

const WIDTH = 120;
const PRESTOP_WIDTH = 12;

/** What matters most comes last, where it is still on the screen when the command ends. */
export function renderTerminal(result: RunResult, options: { color: boolean }): string {
  const paint = painter(options);
  const ending = endingNote(result);
  const total = totals(result);
  const blocks = [
    ...detailBlocks(result, paint),
    [paint("How it ran", "heading"), ...runNotes(result).map((note) => `  ${plainLine(note)}`)],
    ...(result.trials.length > 0 ? summaryBlocks(result.trials, paint) : []),
    adviceFor(result.trials),
    result.claims.length > 0 ? tableLines(CLAIM_COLUMNS, result.claims, paint) : [],
    [...(ending ? quotedLines(ending, "") : []), paint(total.text, total.tone)],
  ];
  return `${joinBlocks(blocks)}\n`;
}

/** What each of these trials and claims lost and why, in plain text. */
export function renderDetails(result: Pick<RunResult, "trials" | "claims">): string {
  return joinBlocks(detailBlocks(result, painter({ color: false })));
}

function detailBlocks({ trials, claims }: Pick<RunResult, "trials" | "claims">, paint: Paint): string[][] {
  const nameOf = namerOf(trials);
  return [
    ...trials.toSorted((a, b) => urgencyOf(a) - urgencyOf(b)).map((trial) => trialBlock(trial, nameOf(trial), paint)),
    ...claims.toSorted((a, b) => urgencyOf(a) - urgencyOf(b)).map((claim) => claimBlock(claim, paint)),
  ];
}

function trialBlock(trial: TrialResult, name: string, paint: Paint): string[] {
  const verdict = paint(plainLine(trial.verdict.toUpperCase()), VERDICT_TONES[trial.verdict]);
  const heading = [paint(plainLine(name), "heading"), verdict, lossSummary(trial)].join(" · ");
  return [...notesBlock(heading, trialNotes(trial)), ...streamLines(trial)];
}

function claimBlock(claim: ClaimResult, paint: Paint): string[] {
  const answer = paint(answerInWords(claim), OUTCOME_TONES[claim.outcome]);
  return notesBlock(`${paint(plainLine(claim.id), "heading")} · ${answer}`, claimNotes(claim));
}

function streamLines(trial: TrialResult): string[] {
  const lines: string[] = [];
  for (const stream of trial.streams) {
    const errors = describeErrors(stream);
    if (!errors) continue;
    const item = plainLine(`${nameOfStream(stream)}: ${errors}`);
    const last = lines.pop();
    if (last === undefined) lines.push(`  Lost: ${item}`);
    else if (stringWidth(`${last} · ${item}`) <= WIDTH) lines.push(`${last} · ${item}`);
    else lines.push(last, `        ${item}`);
  }
  return lines;
}

function summaryBlocks(trials: readonly TrialResult[], paint: Paint): string[][] {
  const { rows, names, settings, results, isMatrix, legend } = summaryOf(trials, PRESTOP_WIDTH);
  const tableOf = (columns: Column<SummaryRow>[]): string[] => tableLines([...names, ...columns], rows, paint);
  const fits = (columns: Column<SummaryRow>[]): boolean => tableOf(columns).every((line) => stringWidth(line) <= WIDTH);
  if (fits([...settings, ...results])) return [tableOf([...settings, ...results]), legend];

  // The settings are dropped, and disruptions that still do not fit continue in another table.
  const parts: Column<SummaryRow>[][] = [];
  for (const column of results) {
    const last = parts.at(-1);
    if (last && (!isMatrix || fits([...last, column]))) last.push(column);
    else parts.push([column]);
  }
  return [...parts.map(tableOf), legend];
}

function tableLines<Row>(columns: Column<Row>[], items: readonly Row[], paint: Paint): string[] {
  const rows = [
    columns.map((column) => paint(column.title, "heading")),
    ...items.map((item) => columns.map((column) => paint(plainLine(column.text(item)), column.tone?.(item)))),
  ];
  const alignments = columns.map((column) => column.align);
  return alignedLines(rows, alignments);
}
