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

/** How the cluster recovered after a node went off. Each time is a range over the repeats. */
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

/** These steps lose requests whatever the pod's settings are, so the advice is not about the pod. */
const ADVICE = {
  poweroff:
    "Whatever its settings, a pod gets requests while its node shuts down. Drain the node first, as drain+poweroff does.",
  "power-cut":
    "Kubernetes routes to a dead node until it has noticed. Only a client's or a proxy's retries can bridge that.",
};

export function adviceFor(trials: readonly TrialResult[]): string[] {
  const failed = trials.filter(({ verdict, recoveries }) => verdict === "fail" && recoveries.length > 0);
  const lastSteps = new Set<unknown>(failed.map(({ disruption }) => stepsOf(disruption).at(-1)));
  return Object.entries(ADVICE).flatMap(([step, advice]) => (lastSteps.has(step) ? advice : []));
}
