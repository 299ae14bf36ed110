import { groupBy } from "../../basics/tally.js";
import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import type { Outcome, TrialResult } from "../../model/result.js";
import { figure, tallied } from "../../text/quantities.js";
import { firstAttemptLosses } from "./first-attempt.js";
import { nameColumns, RESULT_COLUMNS, settingColumns } from "./summary-table.js";
import { OUTCOME_TONES, VERDICT_TONES, type Column } from "./table.js";

export interface SummaryRow {
  /** The trial that the row's names and settings are read from. */
  trial: TrialResult;
  /** A variant that was retried has a second row, for its first attempt. */
  isFirstAttempt: boolean;
}

export interface Summary {
  rows: SummaryRow[];
  names: Column<SummaryRow>[];
  settings: Column<SummaryRow>[];
  results: Column<SummaryRow>[];
  /** Whether each of `results` is a disruption, and so makes sense without the others. */
  isMatrix: boolean;
}

interface Layout {
  preStopWidth: number;
  pid1Width?: number;
  /** Whether a matrix's cell has only the number lost, and not the errors. */
  hasShortCells?: boolean;
}

const MARKS: Record<Outcome, string> = { expected: "", unexpected: " (UNEXPECTED)", inconclusive: " (cause unsure)" };

export const variantOf = ({ scenario, variant }: TrialResult): string => `${scenario}/${variant}`;

/** Each variant has a row. With one disruption, each kind of error has a column. With more, each disruption has one. */
export function summaryOf(trials: readonly TrialResult[], layout: Layout): Summary {
  const { preStopWidth, pid1Width, hasShortCells = false } = layout;
  const byDisruption = groupBy(trials, ({ disruption }) => disruption);
  const isMatrix = byDisruption.size > 1;
  const variants = isMatrix ? [...groupBy(trials, variantOf).values()] : trials.map((trial) => [trial]);
  const rows = variants.flatMap((own) => {
    const row = { trial: own[0] as TrialResult, isFirstAttempt: false };
    return own.some(({ firstAttempt }) => firstAttempt) ? [row, { ...row, isFirstAttempt: true }] : [row];
  });
  const names = nameColumns(trials).map((column) =>
    withFirstAttempt(column, () => (column.title === "Variant" ? "(first attempt)" : "")),
  );
  const settings = settingColumns(preStopWidth, pid1Width)
    .filter((column) => trials.some((trial) => column.text(trial) !== "-"))
    .map((column) => withFirstAttempt(column, () => ""));
  const results = isMatrix
    ? [...byDisruption].map(([title, own]) => disruptionColumn(title, own, hasShortCells))
    : RESULT_COLUMNS.map(resultColumn);
  return { rows, names, settings, results, isMatrix };
}

/** `firstText` is what the column shows in the row of a first attempt. */
function withFirstAttempt(column: Column<TrialResult>, firstText: (trial: TrialResult) => string): Column<SummaryRow> {
  return {
    ...column,
    text: ({ trial, isFirstAttempt }) => (isFirstAttempt ? firstText(trial) : column.text(trial)),
    tone: ({ trial, isFirstAttempt }) => (isFirstAttempt ? "doubtful" : column.tone?.(trial)),
  };
}

const resultColumn = (column: Column<TrialResult>): Column<SummaryRow> =>
  withFirstAttempt(column, (trial) => (column.title === "Verdict" ? firstCellOf(trial) : ""));

function disruptionColumn(title: string, trials: TrialResult[], isShort: boolean): Column<SummaryRow> {
  const trialIn = (row: TrialResult): TrialResult | undefined =>
    trials.find((trial) => variantOf(trial) === variantOf(row));
  const column: Column<TrialResult> = {
    title,
    align: "left",
    text: (row) => cellOf(trialIn(row), isShort),
    tone(row) {
      const trial = trialIn(row);
      return trial && (trial.outcome === "expected" ? VERDICT_TONES[trial.verdict] : OUTCOME_TONES[trial.outcome]);
    },
  };
  return withFirstAttempt(column, (row) => firstCellOf(trialIn(row)));
}

function firstCellOf(trial: TrialResult | undefined): string {
  return trial?.firstAttempt ? `INCONCLUSIVE, ${firstAttemptLosses(trial.firstAttempt)}` : "";
}

/** Such as `FAIL 3 lost: 502 ×1, ECONNRESET ×2`. */
function cellOf(trial: TrialResult | undefined, isShort: boolean): string {
  if (!trial) return "-";
  const { verdict, outcome, findings } = trial;
  const opening = `${verdict.toUpperCase()}${verdict === "inconclusive" ? "" : MARKS[outcome]}`;
  const { lost } = lossesOf(trial.streams);
  if (lost === 0) {
    const reason = verdict === "fail" && findings.find(({ severity }) => severity === "error");
    return reason ? `${opening} ${reason.id}` : opening;
  }
  return `${opening} ${figure(lost)} lost${isShort ? "" : `: ${describeLosses([trial])}`}`;
}

/** Such as `502 ×1, ECONNRESET ×2`. It is empty if nothing was lost. */
export function describeLosses(trials: readonly TrialResult[]): string {
  const { byColumn } = lossesOf(trials.flatMap(({ streams }) => streams));
  return tallied(ERROR_COLUMNS.filter((name) => byColumn[name] > 0).map((name) => [name, byColumn[name]]));
}
