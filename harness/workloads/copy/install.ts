import type { V1Job, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import { waitFor } from "../../basics/wait.js";
import { announceObject, labelsOfRun } from "../../cluster/journal/objects.js";
import { preferNode, avoidNode } from "../../cluster/pods/affinity.js";
import { explainUnready, isNamedAfter, createStuckCheck } from "../../cluster/pods/unready.js";
import { describeApiError, hasStatus } from "../../kube/api.js";
import { desiredPodsOf, type Controller } from "../../kube/controller.js";
import { findResource } from "../../kube/discovery.js";
import { requestJson } from "../../kube/raw-api.js";
import type { Copy } from "../../manifests/copy/copy.js";
import { moveTo } from "../../manifests/copy/move.js";
import { isReady } from "../../model/kubernetes/object-status.js";
import { isBuiltIn, nameOfObject, podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import type { NamespaceView } from "../../observe/namespace.js";
import type { WorkloadContext, WorkloadSpec } from "../workload.js";

interface Installation extends WorkloadSpec, WorkloadContext {
  copy: Copy;
  view: NamespaceView;
}

/** The copy cannot be created. That says nothing about how the workload stops. */
class NotInstalled extends Error {}

export function whyNotInstalled(error: unknown): string {
  if (error instanceof NotInstalled) return error.message;
  throw error;
}

interface Created {
  path: string;
  object: KubeObject;
}

type State = "waiting" | "ready" | "failed";

function placeObject(original: KubeObject, { cluster, namespace, copy, victim }: Installation): KubeObject {
  const object = moveTo(namespace, original, copy);
  const pod = podSpecOf(object) as V1PodSpec;
  if (!pod || victim === undefined) return object;
  if (original !== copy.workload) avoidNode(victim, pod);
  else if (!cluster.can.useEveryNode) preferNode(victim, pod);
  return object;
}

/** Never changes an existing object outside the copy's namespace. Skips one that the plan said may be left out. */
export async function createObject(
  original: KubeObject,
  install: Installation,
  isClusterWide = false,
): Promise<Created | undefined> {
  const { cluster, namespace, runId, signal } = install;
  const object = placeObject(original, install);
  const send = (method: string, path: string): Promise<KubeObject> =>
    requestJson(cluster.api, `${path}?fieldValidation=Strict`, { method, body: JSON.stringify(object), signal });
  try {
    const resource = await findResource(cluster.api, object, signal);
    if (!resource && isBuiltIn(object))
      throw new NotInstalled(
        `The cluster has no ${object.kind} in ${object.apiVersion}. Correct its apiVersion, or leave it out with --exclude.`,
      );
    if (!resource || (!resource.namespaced && !isClusterWide)) return undefined;
    const collection = resource.pathIn(namespace);
    const pathOf = ({ metadata }: KubeObject): string => `${collection}/${encodeURIComponent(metadata.name ?? "")}`;
    if (isClusterWide) {
      object.metadata.labels = { ...object.metadata.labels, ...labelsOfRun(runId) };
      announceObject(cluster, { path: pathOf(object), runId });
    }
    const created = await send("POST", collection).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      // A new namespace has its default ServiceAccount already.
      return isClusterWide ? object : send("PATCH", pathOf(object));
    });
    return { path: pathOf(created), object: { ...created, kind: object.kind } };
  } catch (error) {
    signal.throwIfAborted();
    const refusal = describeApiError(error);
    throw refusal === undefined ? error : new NotInstalled(`The cluster refused ${nameOfObject(object)}: ${refusal}`);
  }
}

function stateOf(object: KubeObject, isHook: boolean): State {
  const has = (type: string): boolean =>
    (object as V1Job).status?.conditions?.some((it) => it.type === type && it.status === "True") ?? false;
  if (object.kind === "CustomResourceDefinition") return has("Established") ? "ready" : "waiting";
  if (object.kind === "Job") return has("Complete") ? "ready" : has("Failed") ? "failed" : "waiting";
  if (object.kind === "Pod") {
    const phase = (object as V1Pod).status?.phase;
    return phase === "Succeeded" || (!isHook && isReady(object)) ? "ready" : phase === "Failed" ? "failed" : "waiting";
  }
  if (!podSpecOf(object) || object.kind === "CronJob" || object.kind === "PodTemplate") return "ready";
  const { status } = object as Controller;
  const hasAllPods = (status?.readyReplicas ?? status?.numberReady ?? 0) >= (desiredPodsOf(object) ?? 0);
  return status?.observedGeneration && hasAllPods ? "ready" : "waiting";
}

/** Waits until each is ready, or for a hook is done. When waiting longer is no use, it returns one that is not. */
async function untilReady(created: Created[], isHook: boolean, install: Installation): Promise<KubeObject | undefined> {
  const { cluster, namespace, signal } = install;
  const isStuck = createStuckCheck(cluster, { isPatient: true });
  let late: KubeObject | undefined;
  async function isDecided(): Promise<boolean> {
    const reads = created.map(({ path }) => requestJson<KubeObject>(cluster.api, path, { signal }));
    const objects = await Promise.all(reads);
    const failed = objects.find((object) => stateOf(object, isHook) === "failed");
    late = failed ?? objects.find((object) => stateOf(object, isHook) === "waiting");
    if (!late || failed) return true;
    const { items } = await cluster.api.core.listNamespacedPod({ namespace });
    // The workload may well crash until its hook has run.
    const isAwaited = (pod: V1Pod): boolean => created.some(({ object }) => isNamedAfter(object.metadata.name, pod));
    return isStuck(items.filter(isAwaited), install.view.refusesPods);
  }
  await waitFor(isDecided, { timeoutMs: install.readyTimeoutSeconds * 1000, intervalMs: 500, signal });
  return late;
}

/** Creates everything but the Service, and waits for everything but the workload under test. @throws NotInstalled */
export async function installCopy(install: Installation): Promise<undefined> {
  const { cluster, namespace, copy } = install;
  async function giveUp(late: KubeObject, what: string): Promise<never> {
    const why = await explainUnready(cluster, namespace, { owner: late.metadata.name });
    throw new NotInstalled(`${nameOfObject(late)}, ${what}. ${why}`);
  }

  const unready: Created[] = [];
  for (const { part, objects } of copy.steps) {
    const created: Created[] = [];
    for (const object of objects) {
      const one = await createObject(object, install, part === "cluster-wide");
      if (one) created.push(one);
    }
    if (part === "setting" || objects.includes(copy.workload)) continue;
    const isHook = part.endsWith("-install");
    const late = await untilReady(created, isHook, install);
    if (late && isHook) await giveUp(late, `a ${part} hook, did not succeed`);
    // It may need the workload, or a hook that comes after that.
    if (late) unready.push(...created);
  }
  const late = unready.length > 0 ? await untilReady(unready, false, install) : undefined;
  if (late) await giveUp(late, "which runs beside the workload, is not ready; --exclude leaves it out");
}
