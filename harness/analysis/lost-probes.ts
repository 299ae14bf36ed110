import { counted } from "../quantities.js";
import { ROUTE_LAG_MS, TOLERANCE_MS } from "./causes/rule.js";
import type { Digest } from "./digest.js";
import { RUN_AGAIN } from "./doubts.js";
import type { Repeat } from "./repeats.js";
import { isCounted } from "./requests.js";
import type { RoundFacts } from "./round.js";

/** The other probes cover the traffic that a lost one never sent, but not a request of its own that a stopping pod may have cut. */
export function doubtsAboutLostProbes({ abandoned }: Digest, round: RoundFacts, repeats: Repeat[]): string[] {
  return repeats.flatMap(({ repeat, terminations, othersReplaced }) => {
    const atRisk = abandoned.filter(({ request, writtenOff }) => {
      if (request.repeat !== repeat || !isCounted(request)) return false;
      // When another workload's pods stopped is not on record.
      if (othersReplaced > 0) return request.phase === "disruption";
      return terminations.some(
        ({ fromMs, toMs, withdrawnAtMs = toMs }) =>
          round.clusterTimeOf(writtenOff) >= fromMs - TOLERANCE_MS &&
          request.startMs <= Math.max(toMs, withdrawnAtMs) + ROUTE_LAG_MS,
      );
    });
    if (atRisk.length === 0) return [];
    return (
      `A probe was lost in repeat ${repeat} with ${counted(atRisk.length, "request")} open as a pod stopped, so a loss cannot be ruled out. ` +
      `${RUN_AGAIN} If its node was disrupted, keep the probes off it with --probe-node-selector.`
    );
  });
}
