import { isCounted } from "../../record/requests.js";
import { counted } from "../../text/quantities.js";
import { ROUTE_LAG_MS, TOLERANCE_MS } from "../causes/rule.js";
import type { Digest } from "../digest/digest.js";
import type { Repeat } from "../facts/repeats.js";
import type { RoundFacts } from "../facts/round.js";
import { RUN_AGAIN } from "./doubts.js";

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
