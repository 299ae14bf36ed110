/** Requests of one kind that started at about one time. */
export interface Cell {
  count: number;
  firstStartMs: number;
  lastStartMs: number;
  lastEndMs: number;
}

/** Cells by their place in time. */
export type Row = Map<number, Cell>;

export const cellOf = (startMs: number, tookMs: number): Cell => ({
  count: 1,
  firstStartMs: startMs,
  lastStartMs: startMs,
  lastEndMs: startMs + tookMs,
});

/** Rows whose cells have one width. However wide they become, a row's count and its first and last times stay exact. */
export class Grid {
  readonly #rows = new Set<Row>();
  cells = 0;

  constructor(public widthMs: number) {}

  add(row: Row, cell: Cell): void {
    const key = Math.floor(cell.firstStartMs / this.widthMs);
    const old = row.get(key);
    if (!old) {
      this.#rows.add(row.set(key, cell));
      this.cells++;
      return;
    }
    old.count += cell.count;
    old.firstStartMs = Math.min(old.firstStartMs, cell.firstStartMs);
    old.lastStartMs = Math.max(old.lastStartMs, cell.lastStartMs);
    old.lastEndMs = Math.max(old.lastEndMs, cell.lastEndMs);
  }

  /** Takes some cells out of a row, and returns them. */
  take(row: Row, isTaken: (cell: Cell) => boolean): Cell[] {
    const taken = [...row].filter(([, cell]) => isTaken(cell));
    for (const [key] of taken) row.delete(key);
    if (row.size === 0) this.#rows.delete(row);
    this.cells -= taken.length;
    return taken.map(([, cell]) => cell);
  }

  widen(): void {
    this.widthMs *= 2;
    for (const row of [...this.#rows]) for (const cell of this.take(row, () => true)) this.add(row, cell);
  }

  /** Widens the cells until there are no more than that, beside the two that each row can need. */
  fit(mostCells: number): void {
    while (this.cells > mostCells + 2 * this.#rows.size) this.widen();
  }
}

export const byStart = (a: Cell, b: Cell): number => a.firstStartMs - b.firstStartMs || a.lastEndMs - b.lastEndMs;

export const totalOf = (cells: readonly Cell[]): number => cells.reduce((sum, { count }) => sum + count, 0);
