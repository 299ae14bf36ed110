/** The fix for a Service that was left with no ready pod. */
import { needsVictimNode } from "../../model/disruptions.js";
import { inManifest, type Fix, type FixChange } from "../../model/fixes/fix.js";
import { wasUnder, type Evidence } from "./evidence.js";

export const replicasChange = (count: number): FixChange =>
  inManifest("in the workload's spec", `replicas: ${count}`, { kind: "replicas", count });

export const ONE_EVICTION = inManifest("in the spec of its PodDisruptionBudget", "maxUnavailable: 1", {
  kind: "budget",
});

const SURGE = inManifest(
  "in the workload's spec",
  "strategy: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }",
  { kind: "surge" },
);

const SPREAD = inManifest(
  "in the pod's spec",
  "topologySpreadConstraints: [{ maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: … }]",
  { kind: "spread" },
);

export function readyPodFix(evidence: Evidence): Fix {
  const { replicas } = evidence.settings;
  if (["rollout", "upgrade", "rollback"].some((step) => wasUnder(step, evidence)))
    return { advice: "Have a new pod ready before an old one stops", changes: [SURGE] };
  // A command that stopped all of several replicas would also stop an extra one.
  if (wasUnder("command", evidence) && replicas > 1)
    return {
      advice: "Stop them one at a time. Against a drain, add a PodDisruptionBudget with",
      changes: [ONE_EVICTION],
    };
  if (!evidence.terminations.some(({ step }) => needsVictimNode(step)))
    return { advice: "Keep a replica ready while another is replaced", changes: [replicasChange(replicas + 1)] };
  return { advice: "Keep a replica on another node", changes: [replicasChange(Math.max(2, replicas)), SPREAD] };
}
