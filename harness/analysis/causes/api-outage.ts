import { pathOf } from "../../model/paths.js";
import type { Span } from "../facts/overload.js";
import type { Repeat } from "../facts/repeats.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import type { Failure } from "./find-cause.js";

export interface ExcusedByApi {
  losses: Set<Failure>;
  heldUp: Repeat[];
}

// An outage is noticed a little late. After it, controllers elect a leader and watches reconnect with a back-off.
const BEFORE_MS = 2000;
const AFTER_MS = 45_000;

/**
 * While the API server is unavailable, routes do not follow the pods and no controller acts. What goes wrong then is no
 * evidence against the workload, but it prevents a pass. An outage in which nothing went wrong changes nothing.
 */
export function excusedByApiOutages({ trial, round, repeats }: TrialFacts, losses: Failure[]): ExcusedByApi {
  const isNear = (repeat: number, span: Span): boolean =>
    round.apiOutages.some(
      ({ fromMs, toMs }) =>
        span.fromMs <= round.clusterTimeOf({ repeat, atMs: toMs }) + AFTER_MS &&
        span.toMs >= round.clusterTimeOf({ repeat, atMs: fromMs }) - BEFORE_MS,
    );
  // Under `watch` the outage may be the change itself, which real clients suffer too. Only our own routes are excused.
  const isExcused = ({ request: { repeat, stream, startMs, endMs } }: Failure): boolean =>
    (trial.disruption !== "command" || pathOf(trial.traffic.streams[stream])?.followsEndpoints === true) &&
    isNear(repeat, { fromMs: startMs, toMs: endMs });
  const heldUp = repeats.filter((it) => it.settlement && it.settlement.outcome !== "settled" && isNear(it.repeat, it));
  return { losses: new Set(losses.filter(isExcused)), heldUp };
}
