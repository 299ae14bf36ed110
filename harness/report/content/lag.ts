import { groupBy } from "../../basics/tally.js";
import { describeLag } from "../../model/describe-lag.js";
import type { TrialResult } from "../../model/result.js";

/** Returns a note for each different lag that was injected. */
export function lagNotes(trials: readonly TrialResult[]): string[] {
  const byLag = groupBy(trials, ({ injectedLag }) => injectedLag && describeLag(injectedLag));
  return [...byLag].flatMap(([lag, own]) => {
    const where =
      own.length < trials.length ? ` in ${[...new Set(own.map(({ scenario }) => scenario))].join(", ")}` : "";
    return lag === undefined ? [] : `A lag was injected${where}: ${lag}.`;
  });
}
