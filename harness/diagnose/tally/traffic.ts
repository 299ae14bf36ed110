/** Sorts the requests of a log by service and address, as they are read. */
import type { Attempt, LoggedRequest } from "../../access-log/request.js";
import { figure } from "../../text/quantities.js";
import { byStart, type Cell } from "./cells.js";
import { faultsOn, overLimit, Store, type Fault, type Shelf } from "./store.js";

/** docs/diagnose.md states the same number. */
export const MOST_NAMES = 20_000;
/** Whether a pod stopped shows only in the traffic around a failure, so this much more than the asked time is kept. */
const MARGIN_MS = 10 * 60_000;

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
  /** These are above 1 ms if there were too many failures to keep the time of each. */
  widths: ReturnType<Store["close"]>;
}

type Open = Omit<ServiceTraffic, "addresses" | "unrouted"> & { shelves: Map<string, Shelf> };

const NO_POD = "";
const isAnswer = ({ ending }: Attempt): boolean => ending === "answered" || ending === "app-error";

export function createTally(scope: Scope): { add(this: void, request: LoggedRequest): void; finish(): Traffic } {
  const store = new Store();
  const services = new Map<string, Open | null>();
  const noRoute = store.newShelf();
  const all = { firstMs: Infinity, lastMs: -Infinity };
  let names = 0;

  function countName(): void {
    if (++names <= MOST_NAMES) return;
    throw overLimit(`${figure(MOST_NAMES)} services and addresses of pods`);
  }

  function serviceOf(name: string): Open | null {
    const known = services.get(name);
    if (known !== undefined) return known;
    const isWanted = scope.wantsService(name);
    // Clients choose the name where it is a Host header, so names that are not wanted must not fill the memory.
    if (!isWanted && services.size >= MOST_NAMES) return null;
    if (isWanted) countName();
    const own = {
      name,
      requests: 0,
      firstMs: Infinity,
      lastMs: -Infinity,
      errorMs: 0,
      shelves: new Map(),
    };
    services.set(own.name, isWanted ? own : null);
    return isWanted ? own : null;
  }

  function shelfOf({ shelves }: Open, address: string): Shelf {
    const known = shelves.get(address);
    if (known) return known;
    if (address !== NO_POD) countName();
    const made = store.newShelf();
    shelves.set(address, made);
    return made;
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
      const shelf = shelfOf(service, attempt.address);
      if (isAnswer(attempt)) store.addAnswer(shelf, atMs, attempt.tookMs);
      if (attempt.ending !== "answered") {
        const counts = isAsked && attempt === (endedWell ? attempts[0] : last);
        const countsAs = counts ? (endedWell ? "rescued" : "failed") : "evidence";
        store.addFault(shelf, { kind: attempt.ending, status, countsAs }, atMs, attempt.tookMs);
      }
      atMs += attempt.tookMs;
    }
    if (!isAsked || last.ending !== "answered") return;
    if (!endedWell)
      store.addUnrouted(shelfOf(service, NO_POD), { kind: "gateway-error", status, countsAs: "failed" }, startMs);
    else if (unnamedRetries && attempts[0]?.ending === "answered")
      store.addUnrouted(shelfOf(service, NO_POD), { kind: "retried", status, countsAs: "rescued" }, startMs);
  }

  function add(request: LoggedRequest): void {
    const { startMs, status, unrouted } = request;
    all.firstMs = Math.min(all.firstMs, startMs);
    all.lastMs = Math.max(all.lastMs, startMs);
    if (startMs < scope.sinceMs - MARGIN_MS || startMs > scope.untilMs + MARGIN_MS) return;
    const isAsked = startMs >= scope.sinceMs && startMs <= scope.untilMs;
    const countsAs = isAsked ? "failed" : "evidence";
    if (unrouted === "no-route") store.addUnrouted(noRoute, { kind: unrouted, status, countsAs }, startMs);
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
      store.addUnrouted(shelfOf(service, NO_POD), { kind: unrouted, status, countsAs }, startMs);
  }

  function closed({ shelves, ...service }: Open, widthMs: number): ServiceTraffic {
    const addresses = [...shelves.keys()].filter((address) => address !== NO_POD).sort();
    return {
      ...service,
      errorMs: service.errorMs + Math.floor(widthMs / 2),
      addresses: addresses.map((address) => {
        const own = shelves.get(address) as Shelf;
        return { address, answers: [...own.answers.values()].sort(byStart), faults: faultsOn(own) };
      }),
      unrouted: faultsOn(shelves.get(NO_POD) ?? store.newShelf()),
    };
  }

  function finish(): Traffic {
    const widths = store.close();
    const names = [...services.keys()].sort();
    return {
      services: names.flatMap((name) => services.get(name) ?? []).map((service) => closed(service, widths.nearMs)),
      noRoute: faultsOn(noRoute),
      all: { ...all, names },
      widths,
    };
  }
  return { add, finish };
}
