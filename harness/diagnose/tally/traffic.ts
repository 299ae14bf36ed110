/** Sorts the requests of a log by service and address, as they are read. */
import type { Attempt, Ending, LoggedRequest, Unrouted } from "../../access-log/request.js";
import { InputError } from "../../basics/errors.js";
import { figure } from "../../text/quantities.js";
import { byStart, Grid, type Cell, type Row } from "./cells.js";

/** docs/diagnose.md states the same numbers. */
export const MOST_NAMES = 20_000;
const MOST_CELLS = { answers: 100_000, appErrors: 30_000, broken: 60_000 };
/** Whether a pod stopped shows only in the traffic around a failure, so this much more than the asked time is kept. */
const MARGIN_MS = 10 * 60_000;

/** `retried` stands for a failed try whose pod the log does not name. */
export type FaultKind = Exclude<Ending | Unrouted, "answered" | "handled"> | "retried";

interface FaultTraits {
  kind: FaultKind;
  /** The status that the client got. */
  status: number;
  /** A request counts once. Its other tries, and requests outside the asked time, are only evidence. */
  countsAs: "failed" | "rescued" | "evidence";
}

/** Tries that went wrong in one way. Unless the log has very many, they also started in the same millisecond. */
export interface Fault extends Cell, FaultTraits {}

interface Rows {
  answers: Row;
  faults: Map<string, FaultTraits & { row: Row }>;
}

/** The cells are in order of time. An app's error is both an answer and a fault. */
export interface AddressTraffic {
  address: string;
  answers: Cell[];
  faults: Fault[];
}

export interface ServiceTraffic {
  name: string;
  /** Those in the asked time. */
  requests: number;
  firstMs: number;
  lastMs: number;
  /** How far a time can be wrong, either way. */
  errorMs: number;
  addresses: AddressTraffic[];
  /** The faults that name no pod. */
  unrouted: Fault[];
}

export interface Scope {
  sinceMs: number;
  untilMs: number;
  wantsService(name: string): boolean;
}

export interface Traffic {
  services: ServiceTraffic[];
  /** The 404s of a gateway that had no route. They name no service, so they are kept whichever is asked for. */
  noRoute: Fault[];
  /** Of the whole log. */
  all: { names: string[]; firstMs: number; lastMs: number };
  /** Above 1 if there were too many failures to keep the time of each. */
  faultWidthMs: number;
}

type Open = Omit<ServiceTraffic, "addresses" | "unrouted"> & { rows: Map<string, Rows> };

/** These can go on for the whole log, and must not blur the times of the others. */
const STEADY: FaultKind[] = [
  "app-error",
  "app-error-or-dropped",
  "no-route",
  "abandoned",
  "dropped-or-abandoned",
  "gateway-error",
];
const NO_POD = "";
const isAnswer = ({ ending }: Attempt): boolean => ending === "answered" || ending === "app-error";
/** A part of a line keeps the whole of the text that was read with it in memory. */
const copyOf = (text: string): string => Buffer.from(text).toString();

export function createTally(scope: Scope): { add(this: void, request: LoggedRequest): void; finish(): Traffic } {
  const answers = new Grid(1024, MOST_CELLS.answers);
  const appErrors = new Grid(1, MOST_CELLS.appErrors);
  const broken = new Grid(1, MOST_CELLS.broken);
  const services = new Map<string, Open | null>();
  const noRoute: Rows = { answers: new Map(), faults: new Map() };
  const all = { firstMs: Infinity, lastMs: -Infinity };
  let names = 0;

  function countName(): void {
    if (++names <= MOST_NAMES) return;
    const limit = `the limit of ${figure(MOST_NAMES)} services and addresses of pods`;
    throw new InputError([`--access-log: it has more than ${limit}; narrow it with --service, --since and --until`]);
  }

  function serviceOf(name: string): Open | null {
    const known = services.get(name);
    if (known !== undefined) return known;
    const isWanted = scope.wantsService(name);
    // Clients choose the name where it is a Host header, so names that are not wanted must not fill the memory.
    if (!isWanted && services.size >= MOST_NAMES) return null;
    if (isWanted) countName();
    const own = { name: copyOf(name), requests: 0, firstMs: Infinity, lastMs: -Infinity, errorMs: 0, rows: new Map() };
    services.set(own.name, isWanted ? own : null);
    return isWanted ? own : null;
  }

  function rowsOf({ rows }: Open, address: string): Rows {
    const known = rows.get(address);
    if (known) return known;
    if (address !== NO_POD) countName();
    const made = { answers: answers.newRow(), faults: new Map() };
    rows.set(copyOf(address), made);
    return made;
  }

  function addFault({ faults }: Rows, traits: FaultTraits, startMs: number, tookMs: number): void {
    const { kind, status, countsAs } = traits;
    const grid = STEADY.includes(kind) ? appErrors : broken;
    const key = `${kind} ${status} ${countsAs} ${kind === "app-error" ? "" : Math.clz32(tookMs)}`;
    let own = faults.get(key);
    if (!own) faults.set(key, (own = { ...traits, row: grid.newRow() }));
    grid.add(own.row, startMs, startMs + tookMs);
  }

  function addAttempts(
    service: Open,
    { attempts, status, startMs, unnamedRetries }: LoggedRequest,
    isAsked: boolean,
  ): void {
    const last = attempts.at(-1) as Attempt;
    const endedWell = last.ending === "answered" && status < 500;
    let atMs = startMs;
    for (const attempt of attempts) {
      const rows = rowsOf(service, attempt.address);
      if (isAnswer(attempt)) answers.add(rows.answers, atMs, atMs + attempt.tookMs);
      if (attempt.ending !== "answered") {
        const counts = isAsked && attempt === (endedWell ? attempts[0] : last);
        const countsAs = counts ? (endedWell ? "rescued" : "failed") : "evidence";
        addFault(rows, { kind: attempt.ending, status, countsAs }, atMs, attempt.tookMs);
      }
      atMs += attempt.tookMs;
    }
    if (!isAsked || last.ending !== "answered") return;
    if (!endedWell)
      addFault(rowsOf(service, NO_POD), { kind: "gateway-error", status, countsAs: "failed" }, startMs, 0);
    else if (unnamedRetries && attempts[0]?.ending === "answered")
      addFault(rowsOf(service, NO_POD), { kind: "retried", status, countsAs: "rescued" }, startMs, 0);
  }

  function add(request: LoggedRequest): void {
    const { startMs, status, unrouted } = request;
    all.firstMs = Math.min(all.firstMs, startMs);
    all.lastMs = Math.max(all.lastMs, startMs);
    if (startMs < scope.sinceMs - MARGIN_MS || startMs > scope.untilMs + MARGIN_MS) return;
    const isAsked = startMs >= scope.sinceMs && startMs <= scope.untilMs;
    const countsAs = isAsked ? "failed" : "evidence";
    if (unrouted === "no-route") addFault(noRoute, { kind: unrouted, status, countsAs }, startMs, 0);
    const service = serviceOf(request.service);
    if (!service) return;
    service.errorMs = Math.max(service.errorMs, request.errorMs);
    if (isAsked) {
      service.requests++;
      service.firstMs = Math.min(service.firstMs, startMs);
      service.lastMs = Math.max(service.lastMs, startMs);
    }
    if (!unrouted) addAttempts(service, request, isAsked);
    else if (unrouted !== "handled" && unrouted !== "no-route")
      addFault(rowsOf(service, NO_POD), { kind: unrouted, status, countsAs }, startMs, 0);
  }

  function faultsIn(rows: Rows | undefined): Fault[] {
    const keys = [...(rows?.faults.keys() ?? [])].sort();
    return keys
      .flatMap((key) => {
        const { row, ...traits } = rows?.faults.get(key) as FaultTraits & { row: Row };
        return [...row.values()].map((cell) => Object.assign(cell, traits));
      })
      .sort(byStart);
  }

  function closed({ rows, ...service }: Open): ServiceTraffic {
    const addresses = [...rows.keys()].filter((address) => address !== NO_POD).sort();
    return {
      ...service,
      errorMs: service.errorMs + Math.floor(broken.widthMs / 2),
      addresses: addresses.map((address) => {
        const own = rows.get(address) as Rows;
        return { address, answers: [...own.answers.values()].sort(byStart), faults: faultsIn(own) };
      }),
      unrouted: faultsIn(rows.get(NO_POD)),
    };
  }

  function finish(): Traffic {
    const names = [...services.keys()].sort();
    return {
      services: names.flatMap((name) => services.get(name) ?? []).map(closed),
      noRoute: faultsIn(noRoute),
      all: { ...all, names },
      faultWidthMs: broken.widthMs,
    };
  }
  return { add, finish };
}
