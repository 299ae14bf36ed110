import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import type { Outcome, TrialResult } from "../../model/result.js";
import { groupBy } from "../../tally.js";
import { figure } from "../../text/quantities.js";
import { firstAttemptLosses } from "./first-attempt.js";
import {
  nameColumns,
  OUTCOME_TONES,
  RESULT_COLUMNS,
  settingColumns,
  SUMMARY_LEGEND,
  VERDICT_TONES,
} from "./summary-table.js";
import type { Column } from "./table.js";

/** Each row is the trial that its names and settings are read from. */
export interface Summary {
  rows: readonly TrialResult[];
  names: Column<TrialResult>[];
  settings: Column<TrialResult>[];
  results: Column<TrialResult>[];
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

/** A row for each variant. With one disruption each kind of error has a column, and with several each disruption. */
export function summaryOf(trials: readonly TrialResult[], preStopWidth: number): Summary {
  const byDisruption = groupBy([...trials], ({ disruption }) => disruption);
  const isMatrix = byDisruption.size > 1;
  const variants = isMatrix ? [...groupBy([...trials], variantOf).values()] : trials.map((trial) => [trial]);
  // A variant that was retried has a second row. It is a copy of the first, which the columns know by its identity.
  const ofFirstAttempts = new Set<TrialResult>();
  const rows = variants.flatMap((own) => {
    const row = own[0] as TrialResult;
    if (!own.some(({ firstAttempt }) => firstAttempt)) return [row];
    const copy = { ...row };
    ofFirstAttempts.add(copy);
    return [row, copy];
  });
  const orFirstAttempt = (column: Column<TrialResult>, text: (row: TrialResult) => string): Column<TrialResult> => ({
    ...column,
    text: (row) => (ofFirstAttempts.has(row) ? text(row) : column.text(row)),
    tone: (row) => (ofFirstAttempts.has(row) ? "doubtful" : column.tone?.(row)),
  });
  const shared = {
    ...{ rows, isMatrix },
    names: nameColumns(trials).map((column, place, { length }) =>
      orFirstAttempt(column, () => (place === length - 1 ? "(first attempt)" : "")),
    ),
    settings: settingColumns(preStopWidth).map((column) => orFirstAttempt(column, () => "")),
  };
  if (!isMatrix) {
    const results = RESULT_COLUMNS.map((column) =>
      orFirstAttempt(column, (row) => (column.title === "Verdict" ? firstCellOf(row) : "")),
    );
    return { ...shared, results, legend: [SUMMARY_LEGEND] };
  }

  const results = [...byDisruption].map(([title, own]): Column<TrialResult> => {
    const trialIn = (row: TrialResult): TrialResult | undefined =>
      own.find((trial) => variantOf(trial) === variantOf(row));
    const column: Column<TrialResult> = {
      title,
      align: "left",
      text: (row) => cellOf(trialIn(row)),
      tone(row) {
        const trial = trialIn(row);
        return trial && (trial.outcome === "expected" ? VERDICT_TONES[trial.verdict] : OUTCOME_TONES[trial.outcome]);
      },
    };
    return orFirstAttempt(column, (row) => firstCellOf(trialIn(row)));
  });
  return { ...shared, results, legend: [...MATRIX_LEGEND, SUMMARY_LEGEND] };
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
