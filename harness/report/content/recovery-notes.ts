import { stepsOf } from "../../model/disruptions.js";
import type { Recovery, TrialResult } from "../../model/result.js";
import { counted, seconds } from "../../text/quantities.js";

type Time = Exclude<keyof Recovery, "repeat" | "node" | "staleRoutes">;

const MILESTONES: [Time, string][] = [
  ["nodeOffMs", "off"],
  ["nodeUnknownMs", "Unknown"],
  ["endpointsGoneMs", "endpoints gone"],
  ["trafficCleanMs", "traffic clean"],
  ["taintedMs", "tainted out-of-service"],
  ["podsGoneMs", "pods gone"],
];

/** How the cluster got over a node that went off, over all repeats. */
export function recoveryNotes({ recoveries }: TrialResult): string[] {
  if (recoveries.length === 0) return [];
  const milestones = MILESTONES.flatMap(([key, name]) => {
    const times = recoveries.flatMap((recovery) => recovery[key] ?? []);
    if (key === "trafficCleanMs" && times.length < recoveries.length) return "traffic not seen to be clean";
    const range = new Set([Math.min(...times), Math.max(...times)].map(seconds));
    const share = times.length < recoveries.length ? ` in ${times.length} of ${recoveries.length} repeats` : "";
    return times.length > 0 ? `${name} after ${[...range].join(" to ").replace(" s to", " to")}${share}` : [];
  });
  const stale = recoveries.reduce((sum, { staleRoutes }) => sum + (staleRoutes ?? 0), 0);
  const deleted =
    `Stale routes: ${counted(stale, "conntrack entry", "conntrack entries")} still led to the dead pods once traffic was clean. ` +
    "drainlab deleted them. Left alone, they fail new connections for up to two more minutes.";
  return [`Node: ${milestones.join(", ")}.`, ...(stale > 0 ? [deleted] : [])];
}

/** What users can do about the disruptions that no setting of a pod gets through. */
export function adviceFor(trials: readonly TrialResult[]): string[] {
  const failedUnder = (step: string): boolean =>
    trials.some(
      ({ disruption, verdict, recoveries }) =>
        verdict === "fail" && recoveries.length > 0 && stepsOf(disruption).at(-1) === step,
    );
  const poweroff =
    "Whatever its settings, a pod gets requests while its node shuts down. Drain the node first, as drain+poweroff does.";
  const powerCut =
    "Kubernetes routes to a dead node until it has noticed. Only a client's or a proxy's retries can bridge that.";
  return [...(failedUnder("poweroff") ? [poweroff] : []), ...(failedUnder("power-cut") ? [powerCut] : [])];
}
