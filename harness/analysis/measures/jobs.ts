import { countBy } from "../../basics/tally.js";
import { sleepSecondsOf } from "../../model/hook-time.js";
import type { JobsResult } from "../../model/result.js";
import type { Trial } from "../../model/trial.js";
import { settingsUnder } from "../../model/versions.js";
import type { Request } from "../../record/requests.js";
import { isJob } from "../digest/client.js";
import { jobsOf } from "../digest/jobs.js";
import type { Termination } from "../facts/termination.js";
import type { TrialFacts } from "../facts/trial-facts.js";

/** A hook that does more than wait may be what tells the worker to stop. */
export function jobsHeldBy(stop: Termination, trial: Trial): Request[] {
  const isToldByHook = stop.hook !== undefined && sleepSecondsOf(settingsUnder(trial, stop.step)) === undefined;
  const atStop = stop.requests.filter(({ startMs, endMs }) => startMs <= stop.fromMs && endMs >= stop.fromMs);
  return (isToldByHook || stop.step === "power-cut" ? atStop : stop.inFlight).filter(isJob);
}

/** Undefined unless the client kept a ledger. */
export function jobsResultOf({ digest, repeats, trial }: TrialFacts): JobsResult | undefined {
  const jobs = repeats.flatMap(({ repeat }) => jobsOf(digest.client.filter((line) => line.repeat === repeat)));
  if (jobs.length === 0) return undefined;
  const fates = countBy(jobs, ({ fate }) => fate);
  return {
    enqueued: jobs.length,
    lost: fates.lost ?? 0,
    restarted: fates.restarted ?? 0,
    doneTwice: fates["done-twice"] ?? 0,
    unsettled: fates.unsettled ?? 0,
    heldAtSignal: repeats.flatMap(({ terminations }) => terminations.flatMap((stop) => jobsHeldBy(stop, trial))).length,
  };
}
