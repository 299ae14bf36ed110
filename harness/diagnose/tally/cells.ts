/** Keeps the times of any number of requests in bounded memory, whatever order they come in. */

/** Requests of one kind that started at about one time. */
export interface Cell {
  count: number;
  firstStartMs: number;
  lastStartMs: number;
  lastEndMs: number;
}

/** Cells by their place in time. */
export type Row = Map<number, Cell>;

function put(row: Row, key: number, cell: Cell): boolean {
  const old = row.get(key);
  if (!old) return Boolean(row.set(key, cell));
  old.count += cell.count;
  old.firstStartMs = Math.min(old.firstStartMs, cell.firstStartMs);
  old.lastStartMs = Math.max(old.lastStartMs, cell.lastStartMs);
  old.lastEndMs = Math.max(old.lastEndMs, cell.lastEndMs);
  return false;
}

/** Rows that share a limit on their cells. Past it, cells become twice as wide. A row's first and last times stay exact. */
export class Grid {
  readonly #rows: Row[] = [];
  #cells = 0;

  constructor(
    public widthMs: number,
    readonly mostCells: number,
  ) {}

  newRow(): Row {
    const row: Row = new Map();
    this.#rows.push(row);
    return row;
  }

  add(row: Row, startMs: number, endMs: number): void {
    const cell = { count: 1, firstStartMs: startMs, lastStartMs: startMs, lastEndMs: endMs };
    if (put(row, Math.floor(startMs / this.widthMs), cell)) this.#cells++;
    // However wide the cells are, a row can need two.
    while (this.#cells > this.mostCells + 2 * this.#rows.length) this.#widen();
  }

  #widen(): void {
    this.widthMs *= 2;
    for (const row of this.#rows) {
      const cells = [...row.values()];
      row.clear();
      for (const cell of cells) if (!put(row, Math.floor(cell.firstStartMs / this.widthMs), cell)) this.#cells--;
    }
  }
}

export const byStart = (a: Cell, b: Cell): number => a.firstStartMs - b.firstStartMs || a.lastEndMs - b.lastEndMs;

export const totalOf = (cells: readonly Cell[]): number => cells.reduce((sum, { count }) => sum + count, 0);
