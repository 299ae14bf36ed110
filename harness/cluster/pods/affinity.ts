import type { V1NodeAffinity, V1NodeSelectorRequirement, V1PodSpec } from "@kubernetes/client-node";

const nameIs = (operator: "In" | "NotIn", node: string): V1NodeSelectorRequirement => ({
  key: "metadata.name",
  operator,
  values: [node],
});

/** Returns the affinity `own`, with that node ruled out. */
export function affinityWithout(node: string, own: V1NodeAffinity = {}): V1NodeAffinity {
  const terms = own.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [{}];
  const other = nameIs("NotIn", node);
  const nodeSelectorTerms = terms.map((term) => ({ ...term, matchFields: [...(term.matchFields ?? []), other] }));
  return { ...own, requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms } };
}

export function avoidNode(node: string, pod: V1PodSpec): void {
  pod.affinity = { ...pod.affinity, nodeAffinity: affinityWithout(node, pod.affinity?.nodeAffinity ?? undefined) };
}

/** Makes a pod prefer a node. On a user's cluster, whose other nodes we may not cordon, this gets it on the victim. */
export function preferNode(node: string, pod: V1PodSpec): void {
  const own = pod.affinity?.nodeAffinity;
  const term = { weight: 100, preference: { matchFields: [nameIs("In", node)] } };
  const preferred = [...(own?.preferredDuringSchedulingIgnoredDuringExecution ?? []), term];
  const nodeAffinity = { ...own, preferredDuringSchedulingIgnoredDuringExecution: preferred };
  pod.affinity = { ...pod.affinity, nodeAffinity };
}
