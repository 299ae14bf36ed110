import { pathOf } from "../../model/paths.js";
import type { Span } from "../facts/overload.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import type { Failure } from "./explain.js";

// An outage is noticed a little late. After it, controllers elect a leader again and watches reconnect with a back-off.
const FOREWARNING_MS = 2000;
const AFTERMATH_MS = 45_000;

/**
 * While the API server is away no route follows the pods, and no controller acts. What went wrong then is no evidence
 * against the workload, and stands in the way of a pass. An outage in which nothing went wrong raises no doubt.
 */
export function excusedByApiOutages({ trial, round, repeats }: TrialFacts, losses: Failure[]) {
  const isNear = (repeat: number, span: Span): boolean =>
    round.apiOutages.some(
      ({ fromMs, toMs }) =>
        span.fromMs <= round.clusterTimeOf({ repeat, atMs: toMs }) + AFTERMATH_MS &&
        span.toMs >= round.clusterTimeOf({ repeat, atMs: fromMs }) - FOREWARNING_MS,
    );
  // Under `watch` the outage may be the very change, and the user's clients lose the same. Only `ingress` is routed by us.
  const isExcused = ({ request: { repeat, stream, startMs, endMs } }: Failure): boolean =>
    (trial.disruption !== "command" || pathOf(trial.traffic.streams[stream])?.routing === "endpoints") &&
    isNear(repeat, { fromMs: startMs, toMs: endMs });
  const heldUp = repeats.filter((it) => it.settlement && it.settlement.outcome !== "settled" && isNear(it.repeat, it));
  return { losses: new Set(losses.filter(isExcused)), heldUp };
}
