/** Sorts what went wrong in a trial into the workload's doing, and that of drainlab, the machine or the API server. */
import { isSteady } from "../../model/streams.js";
import type { Trial } from "../../model/trial.js";
import type { Settlement } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";
import { explainerOf, type Failure } from "../causes/explain.js";
import type { Digest } from "../digest/digest.js";
import { setAsideOutages } from "../facts/api-outage.js";
import { blindnessOf } from "../facts/blindness.js";
import { doubtsAboutHolding, wasBehindHold } from "../facts/drain.js";
import { overloadAround, overloadSpansOf, type OverloadSpan } from "../facts/overload-spans.js";
import { droppedIterations, isHarnessFailure, probeOverloads } from "../facts/overload.js";
import type { Pods } from "../facts/pods.js";
import type { Repeat } from "../facts/repeats.js";
import type { RoundFacts } from "../facts/round.js";
import { doubtsAboutLoad, isRateLimited } from "./load.js";

export interface Blame {
  /** Every counted request that failed, with its cause. */
  failures: Failure[];
  /** The failures and the settlements that count against the workload. */
  losses: Failure[];
  settlements: Settlement[];
  /** When the machine was overloaded. */
  spells: OverloadSpan[];
  /** Whatever is excused has a reason here, or the excuse would turn a failure into a pass. */
  doubts: string[];
}

/** `counted` are the requests of all the `repeats`. */
export function blameOf(
  trial: Trial,
  { digest, round, pods }: { digest: Digest; round: RoundFacts; pods: Pods },
  repeats: Repeat[],
  counted: Request[],
): Blame {
  const { streams } = trial.traffic;
  const terminations = repeats.flatMap((repeat) => repeat.terminations);
  const spells = overloadSpansOf([
    ...round.overloads,
    ...probeOverloads(counted),
    ...probeOverloads(digest.unended),
    ...droppedIterations(digest),
  ]);
  const isOurs = (request: Request): boolean =>
    streams.some((stream, index) => index === request.stream && isHarnessFailure(request, stream));
  const wasQueued = (failure: Failure): boolean =>
    isSteady(streams[failure.request.stream]) && wasBehindHold(failure, terminations);

  const explained = counted.filter(({ error }) => error !== undefined).map(explainerOf(trial, digest, pods, round));
  const failures = explained.map((failure): Failure => {
    const { request } = failure;
    if (isOurs(request)) return { ...failure, cause: "overloaded", basis: "observed" };
    const wasBusy = overloadAround(spells, { fromMs: request.startMs, toMs: request.endMs });
    return wasBusy || wasQueued(failure) ? { ...failure, cause: "overloaded", basis: "inferred" } : failure;
  });

  const lost = new Set(repeats.flatMap((repeat) => repeat.losses));
  const blindness = blindnessOf(trial, digest, round);
  const unexcused = failures
    .filter(({ request, cause }) => lost.has(request) && cause !== "overloaded" && !isRateLimited(request))
    .filter(({ request }) => !blindness.misrouted.has(request));
  const { losses, undisturbed, doubtsAboutOutages } = setAsideOutages(trial, round, repeats, unexcused);
  const settlements = undisturbed.flatMap((repeat) =>
    overloadAround(spells, repeat) || blindness.stalledUnseen.has(repeat.repeat) ? [] : (repeat.settlement ?? []),
  );
  const doubts = [
    ...blindness.doubts,
    ...doubtsAboutOutages,
    ...doubtsAboutLoad(repeats, spells, counted.filter(isOurs)),
    ...doubtsAboutHolding(explained.filter(wasQueued)),
  ];
  return { failures, losses, settlements, spells, doubts };
}
