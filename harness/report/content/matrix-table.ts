import type { TrialResult } from "../../analysis/result.js";
import { groupBy } from "../../analysis/tally.js";
import { figure } from "../../quantities.js";
import { ERROR_COLUMNS, lossesOf } from "./losses.js";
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
  legend: string[];
}

const MATRIX_LEGEND = `Each cell is a verdict, and the requests lost as ${ERROR_COLUMNS.join("/")}. "!" marks one that was not expected.`;

const variantOf = ({ scenario, variant }: TrialResult): string => `${scenario}/${variant}`;

/** A row for each variant. With one disruption each kind of error has a column, and with several each disruption. */
export function summaryOf(trials: readonly TrialResult[], preStopWidth: number): Summary {
  const shared = { names: nameColumns(trials), settings: settingColumns(preStopWidth) };
  const byDisruption = groupBy([...trials], ({ disruption }) => disruption);
  if (byDisruption.size === 1) return { ...shared, rows: trials, results: RESULT_COLUMNS, legend: [SUMMARY_LEGEND] };

  const rows = [...groupBy([...trials], variantOf).values()].flatMap(([first]) => first ?? []);
  const results = [...byDisruption].map(([title, own]): Column<TrialResult> => {
    const trialIn = (row: TrialResult): TrialResult | undefined =>
      own.find((trial) => variantOf(trial) === variantOf(row));
    return {
      title,
      align: "left",
      text: (row) => cellOf(trialIn(row)),
      tone(row) {
        const trial = trialIn(row);
        return trial && (trial.outcome === "expected" ? VERDICT_TONES[trial.verdict] : OUTCOME_TONES[trial.outcome]);
      },
    };
  });
  return { ...shared, rows, results, legend: [MATRIX_LEGEND, SUMMARY_LEGEND] };
}

function cellOf(trial: TrialResult | undefined): string {
  if (!trial) return "-";
  const { sent, byColumn } = lossesOf(trial.streams);
  const counts = sent > 0 ? ` ${ERROR_COLUMNS.map((column) => figure(byColumn[column])).join("/")}` : "";
  return `${trial.verdict.toUpperCase()}${trial.outcome === "unexpected" ? "!" : ""}${counts}`;
}
