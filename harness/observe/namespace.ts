import type { CoreV1Event, V1ContainerStatus, V1EndpointSlice, V1LabelSelector, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../cluster/api.js";
import { watchObjects } from "../cluster/watch.js";
import type { ControllerRef } from "../manifests/objects.js";
import { containerStatusesOf, hasEnded, isReady, uidOf } from "../object-status.js";
import type { Endpoint } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import { pathOfKind, wantedBy, type Controller } from "../workload/controller.js";
import { earlierEventOf } from "./hooks.js";
import { digestOfShutdown, endpointsOf, isIPv4, podEntry, routesOf, type Route } from "./summaries.js";

/** What to look at in a namespace. */
export interface Scope {
  namespace: string;
  kinds: ControllerRef["kind"][];
  service: string;
  portName: string | undefined;
  /** For pods. */
  labelSelector?: string;
  /** Where more than the workload lives there. Nothing of the rest is recorded. */
  only?: { pod(pod: V1Pod): boolean; controller(controller: Controller): boolean };
}

/** A workload's namespace as it is now. Every change to it is also recorded. */
export interface NamespaceView {
  /** By UID. */
  pods: Map<string, V1Pod>;
  controllers: Map<string, Controller>;
  endpoints: Endpoint[];
  routes: Route[];
  /** The last news of creating a pod there is that the API server refused. */
  refusesPods: boolean;
  /** By the runtime's id. They stay when their pod has gone. */
  containers: Map<string, { pod: string; name: string; node: string | undefined; exited: boolean }>;
  onEndpoints: () => void;
}

/** The pods that count as replicas. */
export function livePods(view: NamespaceView): V1Pod[] {
  return [...view.pods.values()].filter((pod) => !pod.metadata?.deletionTimestamp && !hasEnded(pod));
}

export function readyPods(view: NamespaceView): V1Pod[] {
  return livePods(view).filter(isReady);
}

/** Undefined until a controller says. */
export function wantedPods({ controllers }: NamespaceView): number | undefined {
  const counts = [...controllers.values()].flatMap((controller) => wantedBy(controller) ?? []);
  return counts.length > 0 ? counts.reduce((sum, count) => sum + count) : undefined;
}

export function labelSelectorOf({ matchLabels = {}, matchExpressions = [] }: V1LabelSelector): string {
  const expressions = matchExpressions.map(({ key, operator, values }) =>
    values ? `${key} ${operator.toLowerCase()} (${values.join()})` : `${operator === "Exists" ? "" : "!"}${key}`,
  );
  return [...Object.entries(matchLabels).map((pair) => pair.join("=")), ...expressions].join();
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
  { namespace, kinds, service, portName, labelSelector, only }: Scope,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<NamespaceView> {
  const view: NamespaceView = {
    pods: new Map(),
    controllers: new Map(),
    endpoints: [],
    routes: [],
    refusesPods: false,
    containers: new Map(),
    onEndpoints: () => undefined,
  };
  const slices = new Map<string | undefined, V1EndpointSlice>();
  const seen = new Set<string | undefined>();
  let isListed = false;

  function onPod(pod: V1Pod, gone: boolean): void {
    if (only && !only.pod(pod)) return;
    const uid = uidOf(pod);
    seen.add(uid);
    recorder.write("kubernetes", { ...podEntry(pod, gone), ...(only && { stopsBy: digestOfShutdown(pod.spec) }) });
    for (const status of containerStatusesOf(pod)) {
      const id = runtimeIdOf(status);
      if (id && !view.containers.has(id))
        view.containers.set(id, { pod: uid, name: status.name, node: pod.spec?.nodeName, exited: false });
    }
    if (gone) view.pods.delete(uid);
    else view.pods.set(uid, pod);
  }

  function onSlice(slice: V1EndpointSlice, gone: boolean): void {
    if (gone) slices.delete(slice.metadata?.uid);
    else slices.set(slice.metadata?.uid, slice);
    // A dual-stack Service has each pod twice.
    const all = [...slices.values()];
    const own = all.some(isIPv4) ? all.filter(isIPv4) : all;
    view.endpoints = own.flatMap(endpointsOf);
    view.routes = own.flatMap((it) => routesOf(it, portName));
    recorder.write("kubernetes", { type: "endpoints", endpoints: view.endpoints });
    view.onEndpoints();
  }

  function onEvent(event: CoreV1Event, gone: boolean): void {
    const { involvedObject, reason = "", message = "" } = event;
    if (gone) return;
    if (reason === "FailedCreate" || reason === "SuccessfulCreate")
      view.refusesPods = isListed && reason === "FailedCreate";
    if (!only || (isListed && seen.has(involvedObject.uid)))
      recorder.write("kubernetes", { type: "event", object: involvedObject.uid ?? "", reason, message });
    else if (seen.has(involvedObject.uid)) recorder.write("kubernetes", earlierEventOf(event, Date.now()));
  }

  const onGap = (detail: string): void => recorder.write("harness", { type: "gap", detail });
  function onController(controller: Controller, gone: boolean): void {
    const uid = controller.metadata?.uid ?? "";
    if (gone || only?.controller(controller) === false) view.controllers.delete(uid);
    else view.controllers.set(uid, controller);
  }

  const pathOf = (group: string, resource: string): string => `/${group}/namespaces/${namespace}/${resource}`;
  await watchObjects(api, pathOf("api/v1", "pods"), { labelSelector, onChange: onPod, onGap }, signal);
  await watchObjects(api, pathOf("api/v1", "events"), { onChange: onEvent, onGap }, signal);
  isListed = true;
  for (const kind of kinds)
    await watchObjects(api, pathOfKind(namespace, kind), { onChange: onController, onGap }, signal);
  const ofService = { labelSelector: `kubernetes.io/service-name=${service}`, onChange: onSlice, onGap };
  await watchObjects(api, pathOf("apis/discovery.k8s.io/v1", "endpointslices"), ofService, signal);
  return view;
}

const runtimeIdOf = ({ containerID }: V1ContainerStatus): string | undefined => containerID?.split("://")[1];
