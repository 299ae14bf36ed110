/** Some services fail now and then whatever their pods do. This finds the failures that rise above that as a pod stops. */
import { totalOf } from "../tally/cells.js";
import { counterOf, type Counter } from "../tally/counter.js";
import type { Fault } from "../tally/traffic.js";
import type { Pod } from "../pods/pods.js";

/** With no deletion to go by, a pod's stop is looked for this long before its last request. */
export const LONGEST_STOP_MS = 60_000;
const LOOK_BACK_MS = 10 * 60_000;

/** Chance gives a surprise of `n` less than once in eⁿ times. A service with failures of its own has many chances. */
const ENOUGH = { ifNoOthers: 3, amongOthers: 12 };

/** How unlikely it is to see that many where so few were expected, by Chernoff's bound. */
export const surpriseOf = (seen: number, expected: number): number =>
  seen > expected ? seen * Math.log(seen / expected) - seen + expected : 0;

export const isSurprising = (seen: number, expected: number, hasOthers: boolean): boolean =>
  surpriseOf(seen, expected) >= (hasOthers ? ENOUGH.amongOthers : ENOUGH.ifNoOthers);

/** Returns when a stopping pod's failures of one kind began, if they stand out. */
export type RiseFinder = (pod: Pod, fromMs: number | undefined) => number | undefined;

/** `fromMs` is when the pod can first have known of its stop. `isOfKind` picks the failures to compare. */
export function riseFinderOf(pods: Pod[], isOfKind: (fault: Fault) => boolean): RiseFinder {
  const isCalm = (pod: Pod, atMs: number): boolean =>
    atMs >= pod.firstTakenMs &&
    !(pod.stopped && atMs >= (pod.deleted?.[0].atMs ?? pod.lastMs - LONGEST_STOP_MS) - 1000);
  const calm = (cellsOf: (pod: Pod) => Pod["requests"]): Counter =>
    counterOf(pods.flatMap((pod) => cellsOf(pod).filter((cell) => isCalm(pod, cell.firstStartMs))));
  const others = { faults: calm((pod) => pod.faults.filter(isOfKind)), requests: calm((pod) => pod.requests) };

  return (pod, fromMs) => {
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
  };
}
