/**
 * Holds a trial's requests in typed arrays, outside the heap. As plain objects, with their ids in a Map, they take
 * 300 bytes each, and the garbage collector reserves as much again.
 */
import type { Request } from "../../record/requests.js";

const ROWS_IN_BLOCK = 1024;
// A missing time is NaN. Any other missing value is 0.
const TIMES = ["startMs", "endMs", "arrivedMs", "openedMs"] as const;
const INTEGERS = ["repeat", "stream", "lateMs", "workMs", "idNumber"] as const;
/** These have few distinct values, and each is stored once. */
const SHARED = [
  "idStem",
  "phase",
  "error",
  "pod",
  "answeredByPod",
  "connected",
  "target",
  "gatewayPod",
  "notLost",
] as const;
const INTEGERS_IN_ROW = INTEGERS.length + SHARED.length + 2;

// The probe numbers the ids of a repeat from 1, so an array finds them.
const ID = /^(.*\D)?([1-9]\d{0,8})$/s;

interface Block {
  times: Float64Array;
  integers: Int32Array;
  rows: Row[];
  values: unknown[];
  codes: Map<unknown, number>;
}

class Row {
  declare idStem: string;
  declare idNumber: number;

  constructor(
    readonly block: Block,
    readonly index: number,
  ) {}

  get id(): string {
    return `${this.idStem}${this.idNumber || ""}`;
  }
}

/** Gives rows a field that is one number in an array of their block. */
function column(
  name: string,
  [array, offset]: ["times" | "integers", number],
  decode: (stored: number, block: Block) => unknown,
  encode: (value: never, block: Block) => number,
): void {
  const width = array === "times" ? TIMES.length : INTEGERS_IN_ROW;
  const slotOf = (index: number): number => (index % ROWS_IN_BLOCK) * width + offset;
  Object.defineProperty(Row.prototype, name, {
    get(this: Row) {
      return decode(this.block[array][slotOf(this.index)] as number, this.block);
    },
    set(this: Row, value: never) {
      this.block[array][slotOf(this.index)] = encode(value, this.block);
    },
  });
}

function codeOf(value: unknown, { values, codes }: Block): number {
  if (!codes.has(value)) codes.set(value, values.push(value) - 1);
  return codes.get(value) as number;
}

const same = (value: number): number => value;
TIMES.forEach((name, offset) => column(name, ["times", offset], (ms) => (Number.isNaN(ms) ? undefined : ms), same));
INTEGERS.forEach((name, offset) => column(name, ["integers", offset], same, same));
SHARED.forEach((name, offset) =>
  column(name, ["integers", INTEGERS.length + offset], (code, { values }) => values[code], codeOf),
);
column("port", ["integers", INTEGERS_IN_ROW - 2], (port) => port || undefined, same);
column(
  "previous",
  ["integers", INTEGERS_IN_ROW - 1],
  (place, { rows }) => (place === 0 ? undefined : rows[place - 1]),
  (row: Row | undefined) => (row ? row.index + 1 : 0),
);

export interface RequestTable {
  /** In the order in which they were added. Their fields are accessors, which a spread does not copy. */
  all: Request[];
  /** Its fields are undefined or 0 until they are set. */
  add(id: string): Request;
  find(id: string): Request | undefined;
}

function partsOf(id: string): [stem: string, number: number] {
  const parts = ID.exec(id);
  return parts ? [parts[1] ?? "", Number(parts[2])] : [id, 0];
}

export function createRequestTable(): RequestTable {
  const rows: Row[] = [];
  const shared = { rows, values: [undefined], codes: new Map([[undefined, 0]]) };
  const all = rows as unknown as Request[];
  const byStem = new Map<string, Request[]>();
  let block: Block;
  return {
    all,
    add(id) {
      if (rows.length % ROWS_IN_BLOCK === 0) {
        const times = new Float64Array(ROWS_IN_BLOCK * TIMES.length).fill(NaN);
        block = { ...shared, times, integers: new Int32Array(ROWS_IN_BLOCK * INTEGERS_IN_ROW) };
      }
      const row = new Row(block, rows.length);
      [row.idStem, row.idNumber] = partsOf(id);
      const request = all[rows.push(row) - 1] as Request;
      if (!byStem.has(row.idStem)) byStem.set(row.idStem, []);
      (byStem.get(row.idStem) as Request[])[row.idNumber] = request;
      return request;
    },
    find(id) {
      const [stem, number] = partsOf(id);
      return byStem.get(stem)?.[number];
    },
  };
}
