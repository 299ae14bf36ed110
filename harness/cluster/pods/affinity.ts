import type { V1NodeAffinity, V1NodeSelectorTerm, V1PodSpec } from "@kubernetes/client-node";

const termFor = (operator: "In" | "NotIn", node: string): V1NodeSelectorTerm => ({
  matchFields: [{ key: "metadata.name", operator, values: [node] }],
});

/** `own` with that node ruled out. */
export function awayFrom(node: string, own: V1NodeAffinity = {}): V1NodeAffinity {
  const { matchFields = [] } = termFor("NotIn", node);
  const terms = own.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  const nodeSelectorTerms = terms.map((term) => ({
    ...term,
    matchFields: [...(term.matchFields ?? []), ...matchFields],
  }));
  return { ...own, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}

export function keepOff(node: string, pod: V1PodSpec): void {
  pod.affinity = { ...pod.affinity, nodeAffinity: awayFrom(node, pod.affinity?.nodeAffinity ?? undefined) };
}

/** How a pod gets onto the victim of a user's cluster, whose other nodes are not ours to cordon. */
export function drawTo(node: string, pod: V1PodSpec): void {
  const own = pod.affinity?.nodeAffinity;
  const preferred = [
    ...(own?.preferredDuringSchedulingIgnoredDuringExecution ?? []),
    { weight: 100, preference: termFor("In", node) },
  ];
  pod.affinity = {
    ...pod.affinity,
    nodeAffinity: { ...own, preferredDuringSchedulingIgnoredDuringExecution: preferred },
  };
}
