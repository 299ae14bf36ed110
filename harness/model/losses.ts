import type { StreamResult } from "./result.js";

export const ERROR_COLUMNS = ["502", "ECONNRESET", "ECONNREFUSED", "Other"] as const;
export type ErrorColumn = (typeof ERROR_COLUMNS)[number];

export interface Losses {
  sent: number;
  lost: number;
  byColumn: Record<ErrorColumn, number>;
}

export function lossesOf(streams: readonly StreamResult[]): Losses {
  const losses: Losses = { sent: 0, lost: 0, byColumn: { 502: 0, ECONNRESET: 0, ECONNREFUSED: 0, Other: 0 } };
  for (const stream of streams) {
    losses.sent += stream.sent;
    for (const [error, count] of Object.entries(stream.errors)) {
      losses.lost += count;
      losses.byColumn[columnOf(error)] += count;
    }
  }
  return losses;
}

function columnOf(error: string): ErrorColumn {
  // Node's own client logs a close with no answer as ECONNRESET, so that is the name under which users know it.
  if (error === "CLOSED") return "ECONNRESET";
  return ERROR_COLUMNS.find((column) => column === error) ?? "Other";
}
