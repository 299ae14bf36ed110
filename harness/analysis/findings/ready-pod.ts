/** The fix for a Service that was left with no ready pod. */
import { needsVictimNode } from "../../model/disruptions.js";
import { inManifest, type Fix, type FixChange } from "../../model/fixes/fix.js";
import { wasUnder, type Evidence } from "./evidence.js";

const replicasChange = (count: number): FixChange =>
  inManifest("in the workload's spec", `replicas: ${count}`, { kind: "replicas", count });

const ONE_EVICTION = inManifest("in the spec of a PodDisruptionBudget for its pods", "maxUnavailable: 1", {
  kind: "budget",
});

const surgeChange = (field: string): FixChange =>
  inManifest(
    "in the workload's spec",
    `${field}: { type: RollingUpdate, rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } }`,
    { kind: "surge" },
  );

const CANARY_SURGE = inManifest("in the Rollout's spec", "strategy: { canary: { maxUnavailable: 0, maxSurge: 1 } }", {
  kind: "surge",
});

const SPREAD = inManifest(
  "in the pod's spec",
  "topologySpreadConstraints: [{ maxSkew: 1, topologyKey: kubernetes.io/hostname, whenUnsatisfiable: DoNotSchedule, labelSelector: … }]",
  { kind: "spread" },
);

/** What lets a drain go on with a pod still ready. */
export const oneAtATime = (replicas: number): FixChange[] => [
  ...(replicas < 2 ? [replicasChange(2)] : []),
  ONE_EVICTION,
];

export function readyPodFix(evidence: Evidence): Fix {
  const { replicas } = evidence.settings;
  const kind = evidence.trial.workload?.outline?.kind;
  // A StatefulSet cannot start a new pod first.
  if (kind !== "StatefulSet" && ["rollout", "upgrade", "rollback"].some((step) => wasUnder(step, evidence))) {
    const surge = kind === "Rollout" ? CANARY_SURGE : surgeChange(kind === "DaemonSet" ? "updateStrategy" : "strategy");
    return { advice: "Have a new pod ready before an old one stops", changes: [surge] };
  }
  // A command that stopped all of several replicas would also stop an extra one.
  if (wasUnder("command", evidence) && replicas > 1)
    return {
      advice: "Stop them one at a time. Against a drain, add a PodDisruptionBudget with",
      changes: [ONE_EVICTION],
    };
  if (!evidence.terminations.some(({ step }) => needsVictimNode(step)))
    return { advice: "Keep a replica ready while another is replaced", changes: [replicasChange(replicas + 1)] };
  // A budget holds wherever the pods are, whereas a spread can leave a pod with no node to go to.
  if (evidence.app === "user" && evidence.terminations.every(({ step }) => step === "drain"))
    return { advice: "Keep a replica ready while another is evicted", changes: oneAtATime(replicas) };
  return { advice: "Keep a replica on another node", changes: [replicasChange(Math.max(2, replicas)), SPREAD] };
}
