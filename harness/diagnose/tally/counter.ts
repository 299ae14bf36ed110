import { latestAt } from "../../analysis/digest/sorted.js";
import type { Cell } from "./cells.js";

/** How many requests started from one time up to another, which is left out. */
export type Counter = (fromMs: number, toMs: number) => number;

/** It takes the requests of a cell to be evenly spread. */
export function counterOf(cells: readonly Cell[]): Counter {
  const changes = cells.flatMap(({ count, firstStartMs, lastStartMs }) => {
    const perMs = count / (lastStartMs + 1 - firstStartMs);
    return [
      { atMs: firstStartMs, perMs, before: 0 },
      { atMs: lastStartMs + 1, perMs: -perMs, before: 0 },
    ];
  });
  changes.sort((a, b) => a.atMs - b.atMs);
  changes.forEach((change, index) => {
    const last = changes[index - 1];
    if (!last) return;
    change.before = last.before + last.perMs * (change.atMs - last.atMs);
    // Rounding errors must not add up over a long silence.
    change.perMs = Math.abs(change.perMs + last.perMs) < 1e-10 ? 0 : change.perMs + last.perMs;
  });
  const endMs = changes.at(-1)?.atMs ?? 0;

  function before(atMs: number): number {
    const last = latestAt(changes, atMs);
    return last ? last.before + last.perMs * (Math.min(atMs, endMs) - last.atMs) : 0;
  }
  return (fromMs, toMs) => Math.max(0, Math.round((before(toMs) - before(fromMs)) * 1000) / 1000);
}
