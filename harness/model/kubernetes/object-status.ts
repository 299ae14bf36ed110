import type { V1ContainerStatus, V1Node, V1NodeCondition, V1Pod } from "@kubernetes/client-node";

/** The taint that tells the control plane that a node is off for good. */
export const OUT_OF_SERVICE = "node.kubernetes.io/out-of-service";

export function isReady(object: V1Pod | V1Node): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** All of its containers have stopped for good, though its object may stay. */
export function hasEnded({ status }: V1Pod): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}

export function readyConditionOf(node: V1Node | undefined): V1NodeCondition | undefined {
  return node?.status?.conditions?.find(({ type }) => type === "Ready");
}

/** With the init containers, among which are the sidecars. */
export function containerStatusesOf(pod: V1Pod): V1ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
}

export const uidOf = (pod: V1Pod): string => pod.metadata?.uid ?? "";

/** What `kubectl drain --ignore-daemonsets` evicts. It would not destroy a bare pod or an emptyDir's data either. */
export function isDrainable(pod: V1Pod): boolean {
  const controller = pod.metadata?.ownerReferences?.find(({ controller }) => controller);
  const isMirror = pod.metadata?.annotations?.["kubernetes.io/config.mirror"] !== undefined;
  const hasLocalData = pod.spec?.volumes?.some(({ emptyDir }) => emptyDir) ?? false;
  return controller !== undefined && controller.kind !== "DaemonSet" && !isMirror && !hasLocalData && !hasEnded(pod);
}
