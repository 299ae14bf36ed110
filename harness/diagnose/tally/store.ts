/**
 * Keeps the times of any number of requests in bounded memory, in whatever order they come. A failure's exact time
 * matters only near its pod's start or end. So once there are very many, the others are kept as roughly as the answers.
 */
import type { Ending, Unrouted } from "../../access-log/request.js";
import { ROUND_TRIP_MS } from "../../analysis/facts/tolerances.js";
import { InputError } from "../../basics/errors.js";
import { largest } from "../../basics/tally.js";
import { figure } from "../../text/quantities.js";
import { byStart, cellOf, Grid, type Cell, type Row } from "./cells.js";

/** docs/diagnose.md states the same numbers. */
const MOST_CELLS = { rough: 60_000, exact: 80_000, unrouted: 20_000 };
const NEAR_MS = { start: 5000, end: 60_000 };
const WIDEST_EXACT_MS = 1024;
/** Making room is slow, so it frees at least this share. */
const FREED = { wanted: 0.3, least: 0.1 };

/** A crashed container is started again within 5 minutes. An address that is silent for longer has a new pod. */
export const LONGEST_RESTART_MS = 330_000;

export interface FaultTraits {
  /** `retried` stands for a failed try whose pod the log does not name. */
  kind: Exclude<Ending | Unrouted, "answered" | "handled"> | "retried";
  /** The status that the client got. */
  status: number;
  /** A request counts once. Its other tries, and requests outside the asked time, are only evidence. */
  countsAs: "failed" | "rescued" | "evidence";
}

/** Tries that went wrong in one way, and took about as long. */
export interface Fault extends Cell, FaultTraits {}

type FaultRows = Map<string, { traits: FaultTraits; row: Row }>;

/** What is kept of one address. */
export interface Shelf {
  answers: Row;
  exact: FaultRows;
  rough: FaultRows;
  hasChanged: boolean;
}

export const overLimit = (limit: string): InputError =>
  new InputError([
    `--access-log: it has more than the limit of ${limit}; narrow it with --service, --since and --until`,
  ]);

function rowFor(rows: FaultRows, traits: FaultTraits, length: number): Row {
  const key = `${traits.kind} ${traits.status} ${traits.countsAs} ${length}`;
  const own = rows.get(key) ?? { traits, row: new Map<number, Cell>() };
  rows.set(key, own);
  return own.row;
}

export function faultsOn({ exact, rough }: Shelf): Fault[] {
  const rows = [...exact, ...rough].sort(([a], [b]) => (a < b ? -1 : 1));
  return rows
    .flatMap(([, { traits, row }]) => [...row.values()].map((cell) => Object.assign(cell, traits)))
    .sort(byStart);
}

/** The stretches of these cells, without the time near the start and the end of each. */
function middlesOf(cells: Cell[]): { fromMs: number; toMs: number }[] {
  const stretches: { fromMs: number; toMs: number }[] = [];
  for (const { firstStartMs, lastStartMs } of cells.sort(byStart)) {
    const last = stretches.at(-1);
    if (last && firstStartMs - last.toMs <= LONGEST_RESTART_MS) last.toMs = Math.max(last.toMs, lastStartMs);
    else stretches.push({ fromMs: firstStartMs, toMs: lastStartMs });
  }
  return stretches.map(({ fromMs, toMs }) => ({ fromMs: fromMs + NEAR_MS.start, toMs: toMs - NEAR_MS.end }));
}

export class Store {
  readonly #rough = new Grid(1024);
  readonly #exact = new Grid(1);
  readonly #unrouted = new Grid(1);
  readonly #shelves: Shelf[] = [];
  #hasMadeRoom = false;

  newShelf(): Shelf {
    const shelf = { answers: new Map(), exact: new Map(), rough: new Map(), hasChanged: false };
    this.#shelves.push(shelf);
    return shelf;
  }

  addAnswer(shelf: Shelf, startMs: number, tookMs: number): void {
    shelf.hasChanged = true;
    this.#rough.add(shelf.answers, cellOf(startMs, tookMs));
    this.#rough.fit(MOST_CELLS.rough);
  }

  addFault(shelf: Shelf, traits: FaultTraits, startMs: number, tookMs: number): void {
    shelf.hasChanged = true;
    this.#exact.add(rowFor(shelf.exact, traits, Math.clz32(tookMs)), cellOf(startMs, tookMs));
    if (this.#exact.cells > MOST_CELLS.exact) this.#makeRoom();
  }

  addUnrouted(shelf: Shelf, traits: FaultTraits, startMs: number): void {
    this.#unrouted.add(rowFor(shelf.rough, traits, 0), cellOf(startMs, 0));
    this.#unrouted.fit(MOST_CELLS.unrouted);
  }

  /** Returns how wide the cells are of the failures near a pod's start or end, and of the others. */
  close(): { nearMs: number; othersMs: number } {
    if (this.#hasMadeRoom) this.#roughen();
    return {
      nearMs: this.#exact.widthMs,
      othersMs: Math.max(this.#hasMadeRoom ? this.#rough.widthMs : 1, this.#unrouted.widthMs),
    };
  }

  #makeRoom(): void {
    this.#hasMadeRoom = true;
    this.#roughen();
    const exact = this.#exact;
    while (exact.cells > (1 - FREED.wanted) * MOST_CELLS.exact && exact.widthMs < WIDEST_EXACT_MS) exact.widen();
    if (exact.cells <= (1 - FREED.least) * MOST_CELLS.exact) return;
    throw overLimit(`about ${figure(MOST_CELLS.exact)} failures near a pod's start or end`);
  }

  #roughen(): void {
    for (const shelf of this.#shelves.filter(({ hasChanged, exact }) => hasChanged && exact.size > 0)) {
      shelf.hasChanged = false;
      const answers = [...shelf.answers.values()];
      const lastAnswerMs = largest(answers.map(({ lastEndMs }) => lastEndMs));
      const faults = [...shelf.exact.values(), ...shelf.rough.values()].flatMap(({ row }) => [...row.values()]);
      // An address that has stopped answering, or never did, can get requests for days.
      const unanswered = faults.filter(({ firstStartMs }) => firstStartMs > lastAnswerMs);
      const middles = [...middlesOf(answers), ...middlesOf(unanswered)];
      const isFar = (cell: Cell): boolean =>
        middles.some(({ fromMs, toMs }) => cell.firstStartMs > fromMs && cell.lastEndMs < toMs);
      for (const [key, { traits, row }] of shelf.exact) {
        for (const cell of this.#exact.take(row, isFar)) {
          const tookMs = cell.lastEndMs - cell.lastStartMs < ROUND_TRIP_MS ? 0 : ROUND_TRIP_MS;
          cell.lastEndMs = cell.lastStartMs + tookMs;
          this.#rough.add(rowFor(shelf.rough, traits, traits.kind === "app-error" ? 0 : tookMs), cell);
        }
        if (row.size === 0) shelf.exact.delete(key);
      }
      this.#rough.fit(MOST_CELLS.rough);
    }
  }
}
