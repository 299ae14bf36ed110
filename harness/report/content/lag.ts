import type { TrialResult } from "../../analysis/result.js";
import { duration } from "../../quantities.js";
import type { Lag } from "../../scenario/trial.js";
import { groupBy } from "../../tally.js";

export function describeLag({ routeSeconds, registerSeconds }: Lag): string {
  const delays = [
    ...(routeSeconds > 0 ? [`learned of endpoint changes ${duration(routeSeconds * 1000)} late`] : []),
    ...(registerSeconds > 0 ? [`waited ${duration(registerSeconds * 1000)} before it used a new pod`] : []),
  ];
  return `the ingress path ${delays.join(", and then ")}`;
}

/** One for each lag that was injected. */
export function lagNotes(trials: readonly TrialResult[]): string[] {
  const byLag = groupBy([...trials], ({ injectedLag }) => injectedLag && describeLag(injectedLag));
  return [...byLag].flatMap(([lag, own]) => {
    const where =
      own.length < trials.length ? ` in ${[...new Set(own.map(({ scenario }) => scenario))].join(", ")}` : "";
    return lag === undefined ? [] : `A lag was injected${where}: ${lag}.`;
  });
}
