/** Some services fail now and then whatever their pods do. This finds the failures that rise above that as a pod stops. */
import { largest } from "../../basics/tally.js";
import { totalOf, type Cell } from "../tally/cells.js";
import { counterOf, type Counter } from "../tally/counter.js";
import type { Fault } from "../tally/store.js";
import type { Pod } from "../pods/pods.js";

/** With no deletion to go by, a pod's stop is looked for this long before its last request. */
const LONGEST_STOP_MS = 60_000;
const LOOK_BACK_MS = 10 * 60_000;

/** Chance gives a surprise of `n` less than once in eⁿ times. A service with failures of its own has many chances. */
const ENOUGH = { ifNoOthers: 3, amongOthers: 12 };

/** How unlikely it is to see that many where so few were expected, by Chernoff's bound. */
const surpriseOf = (seen: number, expected: number): number =>
  seen > expected ? seen * Math.log(seen / expected) - seen + expected : 0;

export const isSurprising = (seen: number, expected: number, hasOthers: boolean): boolean =>
  surpriseOf(seen, expected) >= (hasOthers ? ENOUGH.amongOthers : ENOUGH.ifNoOthers);

/** What is usual for one kind of failure. */
export interface Usual {
  /** When a stopping pod's failures began, if they stand out. `fromMs` is when it can first have known of its stop. */
  riseOf(pod: Pod, fromMs: number | undefined): number | undefined;
  /** Whether these, at one end of a pod's life, are more than the pods have at other times. */
  isExceeded(pod: Pod, faults: Fault[]): boolean;
}

export function usualOf(pods: Pod[], isOfKind: (fault: Fault) => boolean): Usual {
  const isCalm = (pod: Pod, { firstStartMs, lastEndMs }: Cell): boolean =>
    firstStartMs >= pod.firstTakenMs &&
    !(pod.stopped && lastEndMs >= (pod.deleted?.[0].atMs ?? pod.lastMs - LONGEST_STOP_MS) - 1000);
  const calm = (cellsOf: (pod: Pod) => Pod["requests"]): Counter =>
    counterOf(pods.flatMap((pod) => cellsOf(pod).filter((cell) => isCalm(pod, cell))));
  const others = { faults: calm((pod) => pod.faults.filter(isOfKind)), requests: calm((pod) => pod.requests) };

  function isExceeded(pod: Pod, faults: Fault[]): boolean {
    const [fromMs, toMs] = [faults[0]?.firstStartMs ?? 0, largest(faults.map(({ lastStartMs }) => lastStartMs)) + 1];
    const around = [fromMs - LOOK_BACK_MS, toMs + LOOK_BACK_MS] as const;
    const rate = others.faults(...around) / Math.max(1, others.requests(...around));
    const seen = totalOf(faults);
    // Each pod's life has two ends, and so two chances.
    const enough = ENOUGH.ifNoOthers + Math.log(2 * pods.length);
    return rate === 0 || surpriseOf(seen, rate * Math.max(seen, counterOf(pod.requests)(fromMs, toMs))) >= enough;
  }

  function riseOf(pod: Pod, fromMs: number | undefined): number | undefined {
    const all = pod.faults.filter((fault) => isOfKind(fault) && fault.lastStartMs >= pod.firstTakenMs);
    const own = { faults: counterOf(all), requests: counterOf(pod.requests) };
    const late = all.filter(({ lastEndMs }) => lastEndMs >= (fromMs ?? pod.lastMs - LONGEST_STOP_MS));
    let best = { atMs: undefined as number | undefined, surprise: 0 };
    let seen = totalOf(late);
    for (const { firstStartMs: atMs, count } of late) {
      const [backMs, endMs] = [atMs - LOOK_BACK_MS, pod.lastMs + 1];
      const before = { faults: own.faults(backMs, atMs), requests: own.requests(backMs, atMs) };
      const around = {
        faults: others.faults(backMs, endMs + LONGEST_STOP_MS),
        requests: others.requests(backMs, endMs + LONGEST_STOP_MS),
      };
      // An outage of the whole service can begin at any time.
      const meanwhile = others.faults(atMs, endMs) / Math.max(1, others.requests(atMs, endMs));
      const hasOthers = before.faults + around.faults > 0;
      if (!hasOthers && fromMs !== undefined) return atMs;
      const rates = [before, around].map(({ faults, requests }) => faults / Math.max(1, requests));
      const rate = Math.max(...rates, meanwhile, 1 / (2 + Math.max(before.requests, around.requests)));
      const expected = rate * Math.max(seen, own.requests(atMs, endMs));
      const surprise = surpriseOf(seen, expected);
      if (before.requests > 0 && isSurprising(seen, expected, hasOthers) && surprise > best.surprise)
        best = { atMs, surprise };
      seen -= count;
    }
    return best.atMs;
  }
  return { riseOf, isExceeded };
}
