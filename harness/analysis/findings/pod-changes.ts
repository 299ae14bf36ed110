/** The changes to a pod's hook and grace period. */
import { inManifest, type FixChange } from "../../model/fixes/fix.js";
import type { Evidence } from "./evidence.js";
import { hasBrokenHook, keepsHook, timingOf } from "./timing.js";

export function waitChange(seconds: number, evidence: Evidence): FixChange {
  const edit = { kind: "wait", seconds, replacesHook: hasBrokenHook(evidence) } as const;
  return keepsHook(evidence)
    ? inManifest("in the preStop hook, before it does anything else", `sleep ${seconds}`, edit)
    : inManifest(
        "in the container, to outlast the routes",
        `lifecycle: { preStop: { sleep: { seconds: ${seconds} } } }`,
        edit,
      );
}

export const graceChange = (seconds: number): FixChange =>
  inManifest("in the pod's spec", `terminationGracePeriodSeconds: ${seconds}`, { kind: "grace", seconds });

/** The hook and the grace period, where the present ones are too short. */
export function podChanges(evidence: Evidence): FixChange[] {
  const { sleepSeconds, graceSeconds } = timingOf(evidence);
  return [
    ...(sleepSeconds === undefined ? [] : [waitChange(sleepSeconds, evidence)]),
    ...(graceSeconds === undefined ? [] : [graceChange(graceSeconds)]),
  ];
}
