import { quote } from "shell-quote";
import stringWidth from "string-width";
import type { ClaimResult, RunResult, TrialResult } from "../model/result.js";
import { nameOfStream } from "../model/streams.js";
import { plainLine } from "../text/plain-text.js";
import { fixBlock, patchBlock } from "./brief/fix-block.js";
import { doubtLines, lintBlock, passBlock, surpriseBlocks } from "./brief/trial-blocks.js";
import { answerInWords, CLAIM_COLUMNS, claimNotes } from "./content/claim-notes.js";
import { lagNotes } from "./content/lag.js";
import { adviceFor } from "./content/recovery-notes.js";
import { endingNote, leftOutNotes, runNotes, totals } from "./content/run-notes.js";
import { SERVER_COLUMNS, serverRows } from "./content/server-table.js";
import { describeErrors } from "./content/stream-table.js";
import { SUMMARY_LEGEND } from "./content/summary-table.js";
import { OUTCOME_TONES } from "./content/table.js";
import { namerOf, trialNotes, urgencyOf } from "./content/trial-notes.js";
import { trialHeading } from "./terminal-heading.js";
import { summaryBlocks, tableLines } from "./terminal-tables.js";
import { joinBlocks, noteLines, notesBlock, painter, WIDTH, type Paint } from "./terminal-text.js";

interface Style {
  color: boolean;
  verbose?: boolean;
  /** Where the run's files are, such as a patch. */
  folder?: string;
  /** The folder that holds the run's record, for the command that prints the details. */
  recordIn?: string;
}

type Results = Pick<RunResult, "trials" | "claims">;

/** The outcome comes last, where it is still on the screen when the command ends. */
export function renderTerminal(result: RunResult, style: Style): string {
  const paint = painter(style);
  const ending = endingNote(result);
  const total = totals(result);
  const closing = [
    ...(style.verbose ? [] : detailsHint(style)),
    ...(ending ? noteLines(ending, "") : []),
    ...noteLines(total.text, "").map((line) => paint(line, total.tone)),
  ];
  const blocks = (style.verbose ? verboseBlocks : briefBlocks)(result, style.folder, paint);
  return `${joinBlocks([...blocks, closing])}\n`;
}

/** From the verdicts to their causes, fixes and patches, and then to what limits them. */
function briefBlocks(result: RunResult, folder: string | undefined, paint: Paint): string[][] {
  const { trials, claims } = result;
  const standsOut = ({ outcome, holds, firstAttempt }: ClaimResult): boolean =>
    outcome !== "expected" || holds === null || firstAttempt !== undefined;
  const notes = [...adviceFor(trials), ...lagNotes(trials), ...leftOutNotes(result)];
  return [
    ...tableBlocks(result, paint),
    ...surpriseBlocks(trials, paint),
    ...detailBlocks({ trials: [], claims: claims.filter(standsOut) }, folder, paint),
    fixBlock(trials, paint),
    patchBlock(trials, folder),
    lintBlock(trials, paint),
    passBlock(trials, paint),
    serverBlock(trials, paint),
    [...doubtLines(trials), ...notes.flatMap((note) => noteLines(plainLine(note), ""))],
  ];
}

function serverBlock(trials: readonly TrialResult[], paint: Paint): string[] {
  const rows = serverRows(trials);
  return rows.length > 0 ? tableLines(SERVER_COLUMNS, rows, paint) : [];
}

function detailsHint({ folder, recordIn = folder }: Style): string[] {
  return recordIn === undefined ? [] : [plainLine(`Details: npx drainlab report ${quote([recordIn])} --verbose`)];
}

function verboseBlocks(result: RunResult, folder: string | undefined, paint: Paint): string[][] {
  const { trials } = result;
  return [
    ...detailBlocks(result, folder, paint),
    notesBlock(paint("How it ran", "heading"), runNotes(result).map(plainLine)),
    ...tableBlocks(result, paint),
    trials.length > 0 ? [SUMMARY_LEGEND, ...adviceFor(trials)] : [],
    serverBlock(trials, paint),
  ];
}

function tableBlocks({ trials, claims }: Results, paint: Paint): string[][] {
  return [
    ...(trials.length > 0 ? summaryBlocks(trials, paint) : []),
    claims.length > 0 ? tableLines(CLAIM_COLUMNS, claims, paint) : [],
  ];
}

/** What each of these trials and claims lost and why, in plain text. */
export function renderDetails(results: Results, folder?: string): string {
  return joinBlocks(detailBlocks(results, folder, painter({ color: false })));
}

function detailBlocks({ trials, claims }: Results, folder: string | undefined, paint: Paint): string[][] {
  const nameOf = namerOf(trials);
  const trialBlock = (trial: TrialResult): string[] => [
    ...notesBlock(trialHeading(trial, nameOf(trial), paint), trialNotes(trial, folder)),
    ...streamLines(trial),
  ];
  return [
    ...trials.toSorted((a, b) => urgencyOf(a) - urgencyOf(b)).map(trialBlock),
    ...claims.toSorted((a, b) => urgencyOf(a) - urgencyOf(b)).map((claim) => claimBlock(claim, paint)),
  ];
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
