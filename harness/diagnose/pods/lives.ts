/** A log knows a pod only by its address, which a later pod can have too. This finds each pod's stretch of it. */
import { largest } from "../../basics/tally.js";
import { byStart, totalOf, type Cell } from "../tally/cells.js";
import type { Counter } from "../tally/counter.js";
import type { Fault } from "../tally/store.js";
import type { AddressTraffic } from "../tally/traffic.js";

export interface Life extends AddressTraffic {
  /** Every try, in order of time. */
  requests: Cell[];
  /** When the first and the last were sent. */
  firstMs: number;
  lastMs: number;
  /** When the first and the last request that it answered were sent, and when its last answer ended. */
  firstTakenMs: number;
  lastTakenMs: number;
  lastAnswerMs: number;
  /** The usual time between two requests to it, towards its end. */
  gapMs: number;
  /** How many requests it would have had in the silence before and after, had it kept its share of the service's. */
  missedBefore: number;
  missedAfter: number;
  /** How many tries went unanswered that ended after its last answer. */
  lastFaults: number;
}

/** No gateway is known to be later than this. */
export const LONGEST_LAG_MS = 130_000;
const SHORTEST_SILENCE_MS = 10_000;
/** How many requests of its share a pod must miss to count as gone. By chance, it misses `n` in a row once in eⁿ times. */
export const MISSED = { alone: 12, afterFaults: 5, withEvidence: 2 };
/** Its share is taken from this many of its requests. */
const SAMPLE = 30;

/** The gateway surely got no whole answer, and not because the client left. */
export const isBroken = ({ kind }: Fault): boolean =>
  ["not-connected", "dropped", "no-answer", "timed-out"].includes(kind);

/** The pace and the share of the first cells, which are in order from one end of a life. */
function sampleOf(cells: Cell[], ofService: Counter): { gapMs: number; share: number } {
  let [count, fromMs, toMs] = [0, Infinity, -Infinity];
  for (const cell of cells) {
    if (count >= SAMPLE) break;
    [count, fromMs, toMs] = [count + cell.count, Math.min(fromMs, cell.firstStartMs), Math.max(toMs, cell.lastStartMs)];
  }
  const share = count / Math.max(count, ofService(fromMs, toMs + 1));
  return { gapMs: count > 1 ? (toMs - fromMs) / (count - 1) : Infinity, share };
}

const lastOf = (cells: Cell[], end = cells.length): Cell[] => cells.slice(Math.max(0, end - SAMPLE), end).reverse();

/** An app's error is among the answers already. */
export const triesOf = ({ answers, faults }: AddressTraffic): Cell[] =>
  [...answers, ...faults.filter(({ kind }) => kind !== "app-error")].sort(byStart);

/** The part of an address's traffic from one time up to another. `around` are the requests to it before and after. */
function lifeOf(traffic: AddressTraffic, around: { beforeMs: number; afterMs: number }, ofService: Counter): Life {
  const requests = triesOf(traffic);
  const firstMs = requests[0]?.firstStartMs ?? 0;
  const lastMs = largest(requests.map((cell) => cell.lastStartMs));
  const { answers, faults } = traffic;
  const lastAnswerMs = answers.length > 0 ? largest(answers.map((cell) => cell.lastEndMs)) : -Infinity;
  const atEnd = sampleOf(lastOf(requests), ofService);
  return {
    ...traffic,
    requests,
    firstMs,
    lastMs,
    firstTakenMs: answers[0]?.firstStartMs ?? Infinity,
    lastTakenMs: answers.length > 0 ? largest(answers.map((cell) => cell.lastStartMs)) : -Infinity,
    lastAnswerMs,
    gapMs: atEnd.gapMs,
    missedBefore: ofService(around.beforeMs + 1, firstMs) * sampleOf(requests, ofService).share,
    missedAfter: ofService(lastMs + 1, around.afterMs) * atEnd.share,
    lastFaults: totalOf(faults.filter((it) => isBroken(it) && it.lastEndMs >= lastAnswerMs)),
  };
}

/** It had answered, and then failed to the end. One that still gets requests minutes later is down, and not gone. */
export const hasFailedForGood = ({ lastFaults, missedAfter, lastMs, lastAnswerMs }: Life): boolean =>
  lastFaults > 0 &&
  (missedAfter >= MISSED.withEvidence || (lastFaults >= 3 && lastMs - lastAnswerMs <= LONGEST_LAG_MS));

/** The silences in which an address would have had requests, had its pod been serving. */
export function silencesOf(
  traffic: AddressTraffic,
  ofService: Counter,
  followsDeletion: (atMs: number) => boolean,
): { beforeMs: number; afterMs: number }[] {
  const requests = triesOf(traffic);
  const faults = new Set<Cell>(traffic.faults.filter(isBroken));
  let beforeMs = Infinity;
  return requests.flatMap((cell, index) => {
    const silence = { beforeMs, afterMs: cell.firstStartMs };
    beforeMs = index === 0 ? cell.lastStartMs : Math.max(beforeMs, cell.lastStartMs);
    const lengthMs = silence.afterMs - silence.beforeMs;
    // A new pod can get the address as soon as the old one has gone.
    if (lengthMs < SHORTEST_SILENCE_MS && (lengthMs < 2000 || !followsDeletion(silence.beforeMs))) return [];
    const last = lastOf(requests, index);
    const missed = ofService(silence.beforeMs + 1, silence.afterMs) * sampleOf(last, ofService).share;
    return missed >= (faults.has(last[0] as Cell) ? MISSED.afterFaults : MISSED.alone) ? silence : [];
  });
}

/** One life more than there are silences. */
export function livesOf(traffic: AddressTraffic, silences: ReturnType<typeof silencesOf>, ofService: Counter): Life[] {
  const { address, answers, faults } = traffic;
  const [left, never] = [
    { answers: 0, faults: 0 },
    { beforeMs: -Infinity, afterMs: Infinity },
  ];
  function take<T extends Cell>(cells: T[], key: keyof typeof left, untilMs: number): T[] {
    const from = left[key];
    while ((cells[left[key]]?.firstStartMs ?? Infinity) < untilMs) left[key]++;
    return cells.slice(from, left[key]);
  }
  return [...silences, never].map(({ afterMs }, index) => {
    const own = { address, answers: take(answers, "answers", afterMs), faults: take(faults, "faults", afterMs) };
    return lifeOf(own, { beforeMs: (silences[index - 1] ?? never).beforeMs, afterMs }, ofService);
  });
}
