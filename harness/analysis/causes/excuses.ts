/** Sorts what went wrong in a trial into the workload's doing, and that of drainlab, the machine or the API server. */
import { isSteady } from "../../model/streams.js";
import type { Settlement } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";
import { brokeAtGateway, isInRestart } from "../facts/gateway.js";
import { withAftermath } from "../facts/overload-aftermath.js";
import { overloadAround, overloadSpansOf, type OverloadSpan } from "../facts/overload-spans.js";
import { droppedIterations, isHarnessFailure, probeOverloads } from "../facts/overload.js";
import type { TrialFacts } from "../facts/trial-facts.js";
import { excusedByApiOutages, type ExcusedByApi } from "./api-outage.js";
import { causeFinderOf, type Failure } from "./find-cause.js";
import { excusedByWatchOutages } from "./watch-outage.js";

interface Blame {
  /** Every counted request that failed, with its cause. */
  failures: Failure[];
  /** The failures and the settlements that count against the workload. */
  losses: Failure[];
  settlements: Settlement[];
  overloads: OverloadSpan[];
  excused: {
    byWatch: ReturnType<typeof excusedByWatchOutages>;
    byApi: ExcusedByApi;
    queued: Set<Failure>;
    ownFailures: Request[];
  };
}

/** All that a trial's judgement rests on. */
export type Examined = TrialFacts & Blame;

export const isRateLimited = ({ error }: Request): boolean => error === "429";

/** Whether a request was lost in the queue behind a held one, at a server that would otherwise have answered it. */
function wasBehindHold({ request, symptom, pod }: Failure, { trial, repeats }: TrialFacts): boolean {
  if (symptom !== "dropped" || !isSteady(trial.traffic.streams[request.stream])) return false;
  return repeats
    .flatMap(({ terminations }) => terminations)
    .flatMap((stop) => ((pod?.uid ?? stop.pod) === stop.pod ? (stop.drain?.blocked ?? []) : []))
    .some(({ fromMs, toMs }) => request.startMs >= fromMs && request.startMs <= toMs);
}

/** Every excuse needs a checker in checks/excuses/, or it would turn a failure into a pass. */
export function blameOf(facts: TrialFacts): Blame {
  const { trial, digest, round, repeats, requests } = facts;
  const seen = [
    ...round.overloads,
    ...probeOverloads(requests),
    ...probeOverloads(digest.unended),
    ...droppedIterations(digest),
  ];
  const overloads = overloadSpansOf(withAftermath(seen, facts));
  function isOurs(request: Request): boolean {
    const stream = trial.traffic.streams[request.stream];
    return (
      isHarnessFailure(request, stream) ||
      (brokeAtGateway(request, stream) && !isInRestart(facts.gatewayRestarts, request))
    );
  }

  const explained = requests.filter(({ error }) => error !== undefined).map(causeFinderOf(facts));
  const queued = new Set(explained.filter((failure) => wasBehindHold(failure, facts)));
  const failures = explained.map((failure): Failure => {
    const { request } = failure;
    if (isOurs(request)) return { ...failure, cause: "overloaded", basis: "observed" };
    const wasBusy = overloadAround(overloads, { fromMs: request.startMs, toMs: request.endMs });
    return wasBusy || queued.has(failure) ? { ...failure, cause: "overloaded", basis: "inferred" } : failure;
  });

  const lost = new Set(repeats.flatMap((repeat) => repeat.losses));
  const byWatch = excusedByWatchOutages(facts);
  const unexcused = failures
    .filter(({ request, cause }) => lost.has(request) && cause !== "overloaded" && !isRateLimited(request))
    .filter(({ request }) => !byWatch.misrouted.has(request));
  const byApi = excusedByApiOutages(facts, unexcused);
  const losses = unexcused.filter((loss) => !byApi.losses.has(loss));
  const settlements = repeats
    .filter((it) => !byApi.heldUp.includes(it) && !byWatch.stalledRepeats.includes(it.repeat))
    .flatMap((it) => (overloadAround(overloads, it) ? [] : (it.settlement ?? [])));
  const excused = { byWatch, byApi, queued, ownFailures: requests.filter(isOurs) };
  return { failures, losses, settlements, overloads, excused };
}
