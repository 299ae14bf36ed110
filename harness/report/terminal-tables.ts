import stringWidth from "string-width";
import type { TrialResult } from "../model/result.js";
import { alignedLines } from "../text/columns.js";
import { plainLine } from "../text/plain-text.js";
import { describeLosses, summaryOf, type Summary, type SummaryRow } from "./content/matrix-table.js";
import type { Column } from "./content/table.js";
import { WIDTH, type Paint } from "./terminal-text.js";

const PRESTOP_WIDTH = 12;
const NARROW_PID1_WIDTH = 14;

/** The table of verdicts, in the fullest form that fits. */
export function summaryBlocks(trials: readonly TrialResult[], paint: Paint): string[][] {
  const full = summaryOf(trials, { preStopWidth: PRESTOP_WIDTH });
  const short = summaryOf(trials, { preStopWidth: PRESTOP_WIDTH, pid1Width: NARROW_PID1_WIDTH, hasShortCells: true });
  const tableOf = ({ names, rows }: Summary, columns: Column<SummaryRow>[]): string[] =>
    tableLines([...names, ...columns], rows, paint);
  const fits = (lines: string[]): boolean => lines.every((line) => stringWidth(line) <= WIDTH);

  const fullest = tableOf(full, [...full.settings, ...full.results]);
  if (fits(fullest)) return [fullest];
  const losses = short.isMatrix && describeLosses(trials);
  const errors = losses ? [`Lost in all: ${losses}.`] : [];
  // The settings are dropped from the left.
  for (let dropped = 0; dropped <= short.settings.length; dropped++) {
    const table = tableOf(short, [...short.settings.slice(dropped), ...short.results]);
    if (fits(table)) return [table, errors];
  }

  // Disruptions that still do not fit continue in another table.
  const parts: Column<SummaryRow>[][] = [];
  for (const column of short.results) {
    const last = parts.at(-1);
    if (last && (!short.isMatrix || fits(tableOf(short, [...last, column])))) last.push(column);
    else parts.push([column]);
  }
  return [...parts.map((columns) => tableOf(short, columns)), errors];
}

export function tableLines<Row>(columns: Column<Row>[], items: readonly Row[], paint: Paint): string[] {
  const rows = [
    columns.map((column) => paint(column.title, "heading")),
    ...items.map((item) => columns.map((column) => paint(plainLine(column.text(item)), column.tone?.(item)))),
  ];
  const alignments = columns.map((column) => column.align);
  return alignedLines(rows, alignments);
}
