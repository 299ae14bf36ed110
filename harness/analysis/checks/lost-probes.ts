import { isCounted } from "../../record/requests.js";
import { counted } from "../../text/quantities.js";
import { RUN_AGAIN } from "../digest/digest.js";
import { ROUTE_LAG_MS, TOLERANCE_MS } from "../facts/tolerances.js";
import { unknownIf, type Checker } from "./checker.js";

/** Other probes make up for traffic that a lost probe never sent, but not for a request that it had open. */
export const lostProbes: Checker = ({ digest: { abandoned }, round, repeats }) => {
  const reasons = repeats.flatMap(({ repeat, terminations, othersReplaced }) => {
    const atRisk = abandoned.filter(({ request, noticed }) => {
      if (request.repeat !== repeat || !isCounted(request)) return false;
      // The record does not show when another workload's pods stopped.
      if (othersReplaced > 0) return request.phase === "disruption";
      return terminations.some(
        ({ fromMs, toMs, withdrawnAtMs = toMs }) =>
          round.clusterTimeOf(noticed) >= fromMs - TOLERANCE_MS &&
          request.startMs <= Math.max(toMs, withdrawnAtMs) + ROUTE_LAG_MS,
      );
    });
    if (atRisk.length === 0) return [];
    return (
      `A probe was lost in repeat ${repeat} with ${counted(atRisk.length, "request")} open as a pod stopped, so a loss cannot be ruled out. ` +
      `${RUN_AGAIN} If its node was disrupted, keep the probes off it with --probe-node-selector.`
    );
  });
  return unknownIf(...reasons);
};
