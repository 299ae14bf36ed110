import type { Trial } from "../../model/trial.js";
import type { Failure } from "../causes/explain.js";
import { RUN_AGAIN } from "../checks/doubts.js";
import type { Span } from "./overload.js";
import type { Repeat } from "./repeats.js";
import type { RoundFacts } from "./round.js";

// An outage is noticed a little late. After it, controllers elect a leader again and watches reconnect with a back-off.
const FOREWARNING_MS = 2000;
const AFTERMATH_MS = 45_000;

/**
 * While the API server is away no route follows the pods, and no controller acts. What went wrong then is no evidence
 * against the workload, and stands in the way of a pass. An outage in which nothing went wrong raises no doubt.
 */
export function setAsideOutages(
  trial: Trial,
  round: RoundFacts,
  repeats: Repeat[],
  allLosses: Failure[],
): { losses: Failure[]; undisturbed: Repeat[]; doubtsAboutOutages: string[] } {
  const isNear = (repeat: number, span: Span): boolean =>
    round.apiOutages.some(
      ({ fromMs, toMs }) =>
        span.fromMs <= round.clusterTimeOf({ repeat, atMs: toMs }) + AFTERMATH_MS &&
        span.toMs >= round.clusterTimeOf({ repeat, atMs: fromMs }) - FOREWARNING_MS,
    );
  // Under `watch` the outage may be the very change, and the user's clients lose the same. Only `ingress` is routed by us.
  const isExcused = ({ request: { repeat, stream, startMs, endMs } }: Failure): boolean =>
    (trial.disruption !== "command" || trial.traffic.streams[stream]?.via === "ingress") &&
    isNear(repeat, { fromMs: startMs, toMs: endMs });
  const heldUp = repeats.filter((it) => it.settlement && it.settlement.outcome !== "settled" && isNear(it.repeat, it));
  const touched = new Set(
    [...allLosses.filter(isExcused).map(({ request }) => request), ...heldUp].map((it) => it.repeat),
  );
  return {
    losses: allLosses.filter((loss) => !isExcused(loss)),
    undisturbed: repeats.filter((it) => !heldUp.includes(it)),
    doubtsAboutOutages: [...touched].map(
      (repeat) =>
        `The API server was away in repeat ${repeat}, which may be why requests failed or pods were held up. ${RUN_AGAIN}`,
    ),
  };
}
