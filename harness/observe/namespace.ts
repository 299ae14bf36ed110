import { basename } from "node:path/posix";
import type { CoreV1Event, KubernetesObject, V1EndpointSlice, V1LabelSelector, V1Pod } from "@kubernetes/client-node";
import type { Api } from "../kube/api.js";
import { desiredPodsOf, isPodOf, pathOfKind, type Controller } from "../kube/controller.js";
import type { HealthState } from "../kube/watch/health.js";
import { watchObjects, type Watch, type Watcher } from "../kube/watch/watch.js";
import { isPodStop } from "../model/kubernetes/kubelet-events.js";
import { containerStatusesOf, hasEnded, isReady, uidOf } from "../model/kubernetes/object-status.js";
import type { ControllerRef } from "../model/kubernetes/objects.js";
import type { Endpoint } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import { earlierEventOf } from "./hooks.js";
import { createMembers } from "./members.js";
import { digestOfShutdown, endpointsOf, isIPv4, podEntry, routesOf, type Route } from "./summaries.js";
import { recordingWatchHealth } from "./watch-health.js";

// The probe routes by the EndpointSlices, so a watch of them that has died silently must be noticed soon.
const RENEW_ROUTES_SECONDS = 5;

/** What to look at in a namespace. */
export interface Scope {
  namespace: string;
  kinds: ControllerRef["kind"][];
  service: string;
  portName: string | undefined;
  /** A live Service's first selector. Its pods are those that have these labels, or are ever among its endpoints. */
  selector?: Record<string, string>;
  /** Picks out the workload in a namespace that it shares. Nothing else there is recorded. */
  only?: { pod(pod: V1Pod): boolean; controller(controller: Controller): boolean };
}

export const onlyOf = (controller: ControllerRef): Scope["only"] => ({
  pod: (pod) => isPodOf(controller, pod),
  controller: ({ metadata }) => metadata?.name === controller.name,
});

/** A workload's namespace as it is now. Every change to it is also recorded. */
export interface NamespaceView {
  /** By UID. */
  pods: Map<string, V1Pod>;
  controllers: Map<string, Controller>;
  endpoints: Endpoint[];
  routes: Route[];
  /** Whether the API server refused the latest attempt to create a pod there. */
  refusesPods: boolean;
  /** By the runtime's id. They stay when their pod has gone. */
  containers: Map<string, { pod: string; name: string; node: string | undefined; exited: boolean }>;
  /** The UIDs of the pods that the kubelet has begun to stop, deleted or not, until they end or run again. */
  stopping: Set<string>;
  /** Pods of the workload's other revisions, which a live Service has not selected so far. They are not recorded. */
  otherRevisions(): V1Pod[];
  /** The state of the least healthy watch. Unless it is `healthy`, all of the above may be out of date. */
  watchHealth(): HealthState;
  /** Resolves once every change up to a second from now is recorded, or a gap is. */
  catchUp(signal: AbortSignal): Promise<unknown>;
  onEndpoints: () => void;
}

/** The pods that count as replicas. */
export function livePods(view: NamespaceView): V1Pod[] {
  return [...view.pods.values()].filter((pod) => !pod.metadata?.deletionTimestamp && !hasEnded(pod));
}

export function readyPods(view: NamespaceView): V1Pod[] {
  return livePods(view).filter(isReady);
}

/** Undefined until a controller reports how many pods it wants. */
export function wantedPods({ controllers }: NamespaceView): number | undefined {
  const counts = [...controllers.values()].flatMap((controller) => desiredPodsOf(controller) ?? []);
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
  { namespace, kinds, service, portName, selector, only }: Scope,
  recorder: Recorder,
  signal: AbortSignal,
): Promise<NamespaceView> {
  const watches: Watch[] = [];
  const members = selector && createMembers(selector);
  const view: NamespaceView = {
    pods: new Map(),
    controllers: new Map(),
    endpoints: [],
    routes: [],
    refusesPods: false,
    containers: new Map(),
    stopping: new Set(),
    otherRevisions: () => members?.otherRevisions() ?? [],
    watchHealth: () =>
      (["lost", "interrupted"] as const).find((state) => watches.some((it) => it.health() === state)) ?? "healthy",
    catchUp: (until) => Promise.all(watches.map((it) => it.catchUp(until))),
    onEndpoints: () => undefined,
  };
  const slices = new Map<string | undefined, V1EndpointSlice>();
  const seen = new Set<string | undefined>();
  let isListed = false;

  function onPod(pod: V1Pod, gone: boolean): void {
    if (only?.pod(pod) === false || members?.admit(pod, gone) === false) return;
    const uid = uidOf(pod);
    seen.add(uid);
    recorder.write("kubernetes", { ...podEntry(pod, gone), ...(only && { stopsBy: digestOfShutdown(pod.spec) }) });
    for (const status of containerStatusesOf(pod)) {
      const id = status.containerID?.split("://")[1];
      if (id && !view.containers.has(id))
        view.containers.set(id, { pod: uid, name: status.name, node: pod.spec?.nodeName, exited: false });
    }
    if (gone || hasEnded(pod) || restartsOf(pod) > restartsOf(view.pods.get(uid))) view.stopping.delete(uid);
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
    for (const pod of members?.adopt(view.endpoints) ?? []) onPod(pod, false);
    recorder.write("kubernetes", { type: "endpoints", endpoints: view.endpoints });
    view.onEndpoints();
  }

  const isKept = ({ involvedObject }: CoreV1Event): boolean => !only || (isListed && seen.has(involvedObject.uid));

  function onEvent(event: CoreV1Event, gone: boolean): void {
    if (gone) return;
    const { involvedObject, reason = "", message = "" } = event;
    const pod = view.pods.get(involvedObject.uid ?? "");
    if (isListed && pod && !hasEnded(pod) && isPodStop(event)) view.stopping.add(uidOf(pod));
    if (reason === "FailedCreate" || reason === "SuccessfulCreate")
      view.refusesPods = isListed && reason === "FailedCreate";
    if (isKept(event))
      recorder.write("kubernetes", { type: "event", object: involvedObject.uid ?? "", reason, message });
    else if (seen.has(involvedObject.uid)) recorder.write("kubernetes", earlierEventOf(event, Date.now()));
  }

  function onController(controller: Controller, gone: boolean): void {
    const uid = controller.metadata?.uid ?? "";
    if (gone || only?.controller(controller) === false) view.controllers.delete(uid);
    else view.controllers.set(uid, controller);
  }

  async function watch<T extends KubernetesObject>(path: string, watcher: Omit<Watcher<T>, "onGap">): Promise<void> {
    // Until the first repeat nothing is timed, and a new list makes up for whatever was missed.
    const isUrgent = (object: T, gone: boolean): boolean =>
      recorder.repeat > 0 && (watcher.isUrgent?.(object, gone) ?? true);
    const listener = recordingWatchHealth(recorder, basename(path));
    watches.push(await watchObjects(api, path, { ...watcher, ...listener, isUrgent }, signal));
  }

  const pathOf = (group: string, resource: string): string => `/${group}/namespaces/${namespace}/${resource}`;
  await watch(pathOf("api/v1", "pods"), {
    onChange: onPod,
    isUrgent: (pod) => (only?.pod(pod) ?? true) && (members?.has(pod) ?? true),
  });
  await watch(pathOf("api/v1", "events"), { onChange: onEvent, isUrgent: (event, gone) => !gone && isKept(event) });
  isListed = true;
  for (const kind of kinds) await watch(pathOfKind(namespace, kind), { onChange: onController, isUrgent: () => false });
  await watch(pathOf("apis/discovery.k8s.io/v1", "endpointslices"), {
    labelSelector: `kubernetes.io/service-name=${service}`,
    onChange: onSlice,
    renewSeconds: RENEW_ROUTES_SECONDS,
  });
  return view;
}

const restartsOf = (pod: V1Pod = {}): number =>
  containerStatusesOf(pod).reduce((sum, { restartCount }) => sum + restartCount, 0);
