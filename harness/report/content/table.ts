import type { Alignment } from "../../text/columns.js";

/** Emphasis only: the text of a cell says the same without it. */
export type Tone = "good" | "bad" | "doubtful";

export interface Column<Row> {
  title: string;
  align: Alignment;
  text(row: Row): string;
  tone?(row: Row): Tone | undefined;
}
