/** What the record keeps of a pod's hooks, and of earlier events, which can crowd out a hook's failure event. */
import type { CoreV1Event, V1Container, V1PodSpec } from "@kubernetes/client-node";
import type { KubernetesEntry, PodHook } from "../record/entries.js";

export const sidecarsOf = (spec: V1PodSpec | undefined): V1Container[] =>
  spec?.initContainers?.filter(({ restartPolicy }) => restartPolicy === "Always") ?? [];

export function hooksOf(spec: V1PodSpec | undefined): PodHook[] | undefined {
  const listed = (containers: V1Container[], isSidecar: boolean): PodHook[] =>
    containers.flatMap(({ name: container, lifecycle }) =>
      Object.keys(lifecycle?.preStop ?? {}).map((kind) => ({ container, kind, isSidecar })),
    );
  const hooks = [...listed(spec?.containers ?? [], false), ...listed(sidecarsOf(spec), true)];
  return hooks.length > 0 ? hooks : undefined;
}

export function earlierEventOf(event: CoreV1Event, nowMs: number): KubernetesEntry {
  const { involvedObject, reason = "", count, lastTimestamp, metadata } = event;
  const lastMs = new Date(lastTimestamp ?? metadata.creationTimestamp ?? nowMs).getTime();
  const ageMs = Math.max(0, nowMs - lastMs);
  return { type: "earlier-event", object: involvedObject.uid ?? "", reason, count: count ?? 1, ageMs };
}
