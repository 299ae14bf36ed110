/** The parts of a patch that change the workload as a whole. None of them lowers a number. */
import { largest } from "../../basics/tally.js";
import type { Edit } from "../../model/fixes/edit.js";
import { ofKind, unlessRedacted, type Part, type Subject } from "./part.js";

const ONE_MORE_FIRST = { maxUnavailable: 0, maxSurge: 1 };

// Without these, the old pods of a rollout would count, and the new ones could end on one node.
const REVISION_LABELS: Record<string, string[]> = {
  Deployment: ["pod-template-hash"],
  Rollout: ["rollouts-pod-template-hash"],
};

export function gracePart(edits: Edit[], { settings }: Subject): Part {
  const seconds = largest(ofKind(edits, "grace").map((it) => it.seconds));
  return seconds > settings.graceSeconds ? { pod: { terminationGracePeriodSeconds: seconds } } : {};
}

export function minReadyPart(edits: Edit[], { outline }: Subject): Part {
  const seconds = largest(ofKind(edits, "min-ready").map((it) => it.seconds));
  return seconds > outline.minReadySeconds ? { spec: { minReadySeconds: seconds } } : {};
}

export function replicasPart(edits: Edit[], { outline, settings }: Subject): Part {
  const replicas = largest(ofKind(edits, "replicas").map(({ count }) => count));
  if (replicas <= settings.replicas) return {};
  if (outline.kind === "DaemonSet") return { leftOut: "More replicas. A DaemonSet has one pod on each node." };
  if (outline.isAutoscaled) return { leftOut: `More replicas. Raise the minimum of the autoscaler to ${replicas}.` };
  return { spec: { replicas } };
}

export function surgePart(_: Edit[], { outline: { kind, surges } }: Subject): Part {
  if (kind === "StatefulSet") return { leftOut: "The strategy. A StatefulSet cannot start a new pod first." };
  if (surges) return {};
  if (kind === "Rollout") return { spec: { strategy: { canary: ONE_MORE_FIRST } } };
  const strategy = { type: "RollingUpdate", rollingUpdate: ONE_MORE_FIRST };
  return { spec: kind === "DaemonSet" ? { updateStrategy: strategy } : { strategy } };
}

export function spreadPart(_: Edit[], { outline: { kind, selector } }: Subject): Part {
  if (kind === "DaemonSet") return {};
  const constraint = {
    maxSkew: 1,
    topologyKey: "kubernetes.io/hostname",
    whenUnsatisfiable: "DoNotSchedule",
    // A node that takes no pods would otherwise count as always empty, and keep a second pod off every other node.
    nodeTaintsPolicy: "Honor",
    labelSelector: selector,
    matchLabelKeys: REVISION_LABELS[kind],
  };
  return unlessRedacted({ pod: { topologySpreadConstraints: [constraint] } }, "The spread over the nodes");
}

export function budgetPart(_: Edit[], { outline: { name, selector, budgets } }: Subject): Part {
  const [present, another] = budgets;
  if (another) return { leftOut: "The PodDisruptionBudget. Several select these pods, and only one may." };
  const added = { apiVersion: "policy/v1", name, spec: { maxUnavailable: 1, selector } };
  if (!present) return unlessRedacted({ budget: added }, "The PodDisruptionBudget");
  const spec = { minAvailable: null, maxUnavailable: 1 };
  return present.allowsOne ? {} : { budget: { apiVersion: present.apiVersion, name: present.name, spec } };
}
