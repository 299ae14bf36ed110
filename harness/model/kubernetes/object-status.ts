import type { V1ContainerStatus, V1Node, V1NodeCondition, V1Pod } from "@kubernetes/client-node";

/** The taint that tells the control plane that a node is off for good. */
export const OUT_OF_SERVICE = "node.kubernetes.io/out-of-service";

export function isReady(object: V1Pod | V1Node): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** Whether all of its containers have stopped for good. The Pod object may still exist. */
export function hasEnded({ status }: V1Pod): boolean {
  return status?.phase === "Succeeded" || status?.phase === "Failed";
}

export function readyConditionOf(node: V1Node | undefined): V1NodeCondition | undefined {
  return node?.status?.conditions?.find(({ type }) => type === "Ready");
}

/** Includes the init containers, since sidecars are among them. */
export function containerStatusesOf(pod: V1Pod): V1ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
}

export const uidOf = (pod: V1Pod): string => pod.metadata?.uid ?? "";

export const isMirror = (pod: V1Pod): boolean =>
  pod.metadata?.annotations?.["kubernetes.io/config.mirror"] !== undefined;

/** Whether `kubectl drain --ignore-daemonsets` evicts it. It refuses a bare pod and a pod with an emptyDir. */
export function isDrainable(pod: V1Pod): boolean {
  const controller = pod.metadata?.ownerReferences?.find(({ controller }) => controller);
  const hasLocalData = pod.spec?.volumes?.some(({ emptyDir }) => emptyDir) ?? false;
  return !!controller && controller.kind !== "DaemonSet" && !isMirror(pod) && !hasLocalData && !hasEnded(pod);
}
