import type { V1ContainerStatus, V1Node, V1Pod } from "@kubernetes/client-node";

export function isReady(object: V1Pod | V1Node): boolean {
  return object.status?.conditions?.some(({ type, status }) => type === "Ready" && status === "True") ?? false;
}

/** With the init containers, among which are the sidecars. */
export function containerStatusesOf(pod: V1Pod): V1ContainerStatus[] {
  return [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
}
