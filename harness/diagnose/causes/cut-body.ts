/** Traefik logs an answer that its pod cut just like one whose client left, as clients of a stream do all the time. */
import { between } from "../../analysis/digest/sorted.js";
import type { Pod } from "../pods/pods.js";
import { TOGETHER_MS } from "../pods/symptoms.js";
import type { Fault } from "../tally/store.js";

const isUnclear = ({ kind }: Fault): boolean => kind === "dropped-or-abandoned";

/** Returns a function that says whether it was the pod's end that cut such an answer. */
export function cutBodyFinderOf(pods: Pod[]): (pod: Pod, fault: Fault) => boolean {
  const isAtEnd = (pod: Pod, fault: Fault): boolean => pod.stopped && pod.ending.isFinal(fault);
  const endsOf = ({ faults }: Pod): { atMs: number }[] =>
    faults
      .filter(isUnclear)
      .map(({ lastEndMs }) => ({ atMs: lastEndMs }))
      .sort((a, b) => a.atMs - b.atMs);
  const ends = new Map(pods.map((pod) => [pod, endsOf(pod)]));
  const clientsLeave = pods.some((pod) => pod.faults.some((fault) => isUnclear(fault) && !isAtEnd(pod, fault)));

  return (pod, fault) => {
    if (!isAtEnd(pod, fault)) return false;
    const [fromMs, toMs] = [fault.lastEndMs - TOGETHER_MS, fault.lastEndMs + TOGETHER_MS];
    const { cutAtMs = Infinity } = pod.ending;
    const own = ends.get(pod) ?? [];
    // After a cut, nothing is left to end.
    const endedAllAtOnce = between(own, fromMs, toMs).length > 1 && (own.at(-1)?.atMs ?? 0) <= toMs;
    return !clientsLeave || endedAllAtOnce || (cutAtMs >= fromMs && cutAtMs <= toMs);
  };
}
