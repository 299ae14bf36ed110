import type { CoreV1Event, V1ContainerStatus, V1Deployment, V1EndpointSlice, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../cluster/api.js";
import { containerStatusesOf, hasEnded, isReady } from "../cluster/status.js";
import type { Endpoint, KubernetesEntry } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import { watchObjects } from "./watch.js";

/** A workload's namespace as it is now. Every change to it is also recorded. */
export interface NamespaceView {
  /** By UID. */
  pods: Map<string, V1Pod>;
  deployment: V1Deployment | undefined;
  endpoints: Endpoint[];
  /** By the runtime's id. They stay when their pod has gone. */
  containers: Map<string, { pod: string; name: string; node: string | undefined; exited: boolean }>;
  onEndpoints: () => void;
}

export const uidOf = (pod: V1Pod): string => pod.metadata?.uid ?? "";

/** The pods that count as replicas. */
export function livePods(view: NamespaceView): V1Pod[] {
  return [...view.pods.values()].filter((pod) => !pod.metadata?.deletionTimestamp && !hasEnded(pod));
}

export function readyPods(view: NamespaceView): V1Pod[] {
  return livePods(view).filter(isReady);
}

export function livePodsOn(view: NamespaceView, node: string): V1Pod[] {
  return livePods(view).filter((pod) => pod.spec?.nodeName === node);
}

/** Whether the runtime has reported the end of every container of these pods. */
export function haveExited(view: NamespaceView, uids: string[]): boolean {
  return [...view.containers.values()].every(({ pod, exited }) => exited || !uids.includes(pod));
}

export async function observeNamespace(
  api: Api,
  namespace: string,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<NamespaceView> {
  const view: NamespaceView = {
    pods: new Map(),
    deployment: undefined,
    endpoints: [],
    containers: new Map(),
    onEndpoints: () => undefined,
  };
  const slices = new Map<string | undefined, Endpoint[]>();

  function onPod(pod: V1Pod, gone: boolean): void {
    const uid = uidOf(pod);
    recorder.write("kubernetes", podEntry(pod, gone));
    for (const status of containerStatusesOf(pod)) {
      const id = runtimeIdOf(status);
      if (id && !view.containers.has(id))
        view.containers.set(id, { pod: uid, name: status.name, node: pod.spec?.nodeName, exited: false });
    }
    if (gone) view.pods.delete(uid);
    else view.pods.set(uid, pod);
  }

  function onSlice(slice: V1EndpointSlice, gone: boolean): void {
    slices.set(slice.metadata?.uid, gone ? [] : endpointsOf(slice));
    view.endpoints = [...slices.values()].flat();
    recorder.write("kubernetes", { type: "endpoints", endpoints: view.endpoints });
    view.onEndpoints();
  }

  function onEvent({ involvedObject, reason = "", message = "" }: CoreV1Event, gone: boolean): void {
    if (!gone) recorder.write("kubernetes", { type: "event", object: involvedObject.uid ?? "", reason, message });
  }

  const onGap = (detail: string): void => recorder.write("harness", { type: "gap", detail });
  const onDeployment = (deployment: V1Deployment): void => void (view.deployment = deployment);
  const pathOf = (group: string, resource: string): string => `/${group}/namespaces/${namespace}/${resource}`;
  await watchObjects(api, pathOf("api/v1", "pods"), { onChange: onPod, onGap }, signal);
  await watchObjects(api, pathOf("api/v1", "events"), { onChange: onEvent, onGap }, signal);
  await watchObjects(api, pathOf("apis/apps/v1", "deployments"), { onChange: onDeployment, onGap }, signal);
  await watchObjects(api, pathOf("apis/discovery.k8s.io/v1", "endpointslices"), { onChange: onSlice, onGap }, signal);
  return view;
}

const runtimeIdOf = ({ containerID }: V1ContainerStatus): string | undefined => containerID?.split("://")[1];

function podEntry(pod: V1Pod, gone: boolean): KubernetesEntry {
  const { metadata, spec, status } = pod;
  return {
    type: "pod",
    pod: metadata?.uid ?? "",
    name: metadata?.name ?? "",
    node: spec?.nodeName,
    address: status?.podIP,
    ready: isReady(pod),
    deleting: metadata?.deletionTimestamp !== undefined,
    gone,
    graceSeconds: spec?.terminationGracePeriodSeconds,
    phase: status?.phase,
    reason: status?.reason,
    message: status?.message,
    deadline: metadata?.deletionTimestamp && String(metadata.deletionTimestamp),
    finalizers: metadata?.finalizers,
    priority: spec?.priority,
    hook: spec?.containers.flatMap(({ lifecycle }) => Object.keys(lifecycle?.preStop ?? {}))[0],
    containers: containerStatusesOf(pod).map(({ name, restartCount, state }) => ({
      name,
      restarts: restartCount,
      exit: state?.terminated && {
        code: state.terminated.exitCode,
        reason: state.terminated.reason ?? "",
        finishedAt: String(state.terminated.finishedAt),
      },
    })),
  };
}

function endpointsOf(slice: V1EndpointSlice): Endpoint[] {
  // The API sends null for an empty list.
  return (slice.endpoints ?? []).map(({ targetRef, addresses, conditions }) => ({
    pod: targetRef?.uid,
    address: addresses[0] ?? "",
    ready: conditions?.ready ?? true,
    serving: conditions?.serving ?? true,
    terminating: conditions?.terminating ?? false,
  }));
}
