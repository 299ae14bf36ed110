/** How a pod's preStop hooks spend its grace period. */
import { KUBERNETES_GRACE_SECONDS } from "../../model/kubernetes/objects.js";
import { within, type Place } from "../../model/place.js";
import type { Workload } from "../read/inventory.js";
import { runningContainersOf, type Violation } from "./rules/rule.js";
import { leastSecondsOf } from "./shell.js";

export const LEAST_DRAIN_SECONDS = 3;

export const graceOf = ({ pod }: Workload): number =>
  pod.spec.terminationGracePeriodSeconds ?? KUBERNETES_GRACE_SECONDS;

/** Hooks run side by side, so only the longest counts. `seconds` is 0 if its duration is not known. */
export function longestHook(workload: Workload): { name: string; seconds: number; place: Place } | undefined {
  const hooks = runningContainersOf(workload)
    .filter(({ container }) => Object.keys(container.lifecycle?.preStop ?? {}).length > 0)
    .map(({ container: { name, lifecycle }, place }) => ({
      name: `The preStop hook of ${name ?? "its container"}`,
      seconds: lifecycle?.preStop?.sleep?.seconds ?? leastSecondsOf(lifecycle?.preStop?.exec?.command ?? []),
      place: within(place, "lifecycle", "preStop"),
    }));
  return hooks.sort((a, b) => b.seconds - a.seconds)[0];
}

/** Advises a longer grace period. `untimedMessage` is used if no hook has a known duration. */
export function needsLongerGrace(workload: Workload, untimedMessage: string): Violation {
  const { name, seconds = 0, place = workload.place } = longestHook(workload) ?? {};
  const isSet = typeof workload.pod.spec.terminationGracePeriodSeconds === "number";
  return {
    place: isSet ? within(workload.podPlace, "spec", "terminationGracePeriodSeconds") : place,
    message: seconds > 0 ? `${name} takes ${seconds} s, of a grace period of ${graceOf(workload)} s.` : untimedMessage,
    fix: `terminationGracePeriodSeconds: ${Math.ceil(seconds) + KUBERNETES_GRACE_SECONDS}`,
  };
}
