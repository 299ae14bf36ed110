import { groupBy } from "../../basics/tally.js";
import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import type { Outcome, TrialResult } from "../../model/result.js";
import { figure } from "../../text/quantities.js";
import { firstAttemptLosses } from "./first-attempt.js";
import { nameColumns, RESULT_COLUMNS, settingColumns, SUMMARY_LEGEND } from "./summary-table.js";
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
  legend: string[];
}

const MATRIX_LEGEND = [
  `Each cell is a verdict, and the requests lost as ${ERROR_COLUMNS.join("/")}.`,
  '"!" marks one that was not expected, and "?" a failure whose expected reason could not be confirmed.',
];
const MARKS: Record<Outcome, string> = { expected: "", unexpected: "!", inconclusive: "?" };

export const variantOf = ({ scenario, variant }: TrialResult): string => `${scenario}/${variant}`;

/** Each variant has a row. With one disruption, each kind of error has a column. With more, each disruption has one. */
export function summaryOf(trials: readonly TrialResult[], preStopWidth: number): Summary {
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
  const settings = settingColumns(preStopWidth).map((column) => withFirstAttempt(column, () => ""));
  const results = isMatrix ? [...byDisruption].map(disruptionColumn) : RESULT_COLUMNS.map(resultColumn);
  return { rows, names, settings, results, isMatrix, legend: [...(isMatrix ? MATRIX_LEGEND : []), SUMMARY_LEGEND] };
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

function disruptionColumn([title, trials]: [string, TrialResult[]]): Column<SummaryRow> {
  const trialIn = (row: TrialResult): TrialResult | undefined =>
    trials.find((trial) => variantOf(trial) === variantOf(row));
  const column: Column<TrialResult> = {
    title,
    align: "left",
    text: (row) => cellOf(trialIn(row)),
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

function cellOf(trial: TrialResult | undefined): string {
  if (!trial) return "-";
  const { sent, byColumn } = lossesOf(trial.streams);
  const counts = sent > 0 ? ` ${ERROR_COLUMNS.map((column) => figure(byColumn[column])).join("/")}` : "";
  return `${trial.verdict.toUpperCase()}${trial.verdict === "inconclusive" ? "" : MARKS[trial.outcome]}${counts}`;
}
