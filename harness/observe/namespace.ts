import type { CoreV1Event, V1Deployment, V1EndpointSlice, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../cluster/api.js";
import { containerStatusesOf, isReady } from "../cluster/status.js";
import type { Endpoint, KubernetesEntry } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import { watchObjects } from "./watch.js";

/** A workload's namespace as it is now. Every change to it is also recorded. */
export interface NamespaceView {
  /** By UID. */
  pods: Map<string, V1Pod>;
  deployment: V1Deployment | undefined;
  endpoints: Endpoint[];
  onEndpoints: () => void;
}

export function readyPods(view: NamespaceView): V1Pod[] {
  return [...view.pods.values()].filter((pod) => isReady(pod) && !pod.metadata?.deletionTimestamp);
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
    onEndpoints: () => undefined,
  };
  const slices = new Map<string | undefined, Endpoint[]>();

  function onPod(pod: V1Pod, gone: boolean): void {
    const uid = pod.metadata?.uid ?? "";
    recorder.write("kubernetes", podEntry(pod, gone));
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
