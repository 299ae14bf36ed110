/** Writes the objects of a copy to the cluster. */
import type { V1PodSpec } from "@kubernetes/client-node";
import { waitFor } from "../../basics/wait.js";
import { announceObject, labelsOfRun } from "../../cluster/journal/objects.js";
import { preferNode, avoidNode } from "../../cluster/pods/affinity.js";
import { describeApiError, hasStatus, ignoreMissing } from "../../kube/api.js";
import { findResource } from "../../kube/discovery.js";
import { requestJson } from "../../kube/raw-api.js";
import type { Copy } from "../../manifests/copy/copy.js";
import { moveTo } from "../../manifests/copy/move.js";
import { isBuiltIn, nameOfObject, podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import type { NamespaceView } from "../../observe/namespace.js";
import type { WorkloadContext, WorkloadSpec } from "../workload.js";

export interface Installation extends WorkloadSpec, WorkloadContext {
  copy: Copy;
  view: NamespaceView;
}

/** The copy cannot be created or changed. That says nothing about how the workload stops. */
export class NotInstalled extends Error {}

export function whyNotInstalled(error: unknown): string {
  if (error instanceof NotInstalled) return error.message;
  throw error;
}

export interface Created {
  path: string;
  object: KubeObject;
}

export function placeObject(original: KubeObject, { cluster, namespace, copy, victim }: Installation): KubeObject {
  const object = moveTo(namespace, original, copy);
  const pod = podSpecOf(object) as V1PodSpec;
  if (!pod || victim === undefined) return object;
  if (original !== copy.workload) avoidNode(victim, pod);
  else if (!cluster.can.useEveryNode) preferNode(victim, pod);
  return object;
}

const pathIn = (collection: string, { metadata }: KubeObject): string =>
  `${collection}/${encodeURIComponent(metadata.name ?? "")}`;

/** Calls `write` with the path of the object's collection. Skips an object that the plan said may be left out. */
async function inCollection<T>(
  object: KubeObject,
  { cluster, namespace, signal }: Installation,
  write: (collection: string) => Promise<T>,
  isClusterWide = false,
): Promise<T | undefined> {
  try {
    const resource = await findResource(cluster.api, object, signal);
    if (!resource && isBuiltIn(object))
      throw new NotInstalled(
        `The cluster has no ${object.kind} in ${object.apiVersion}. Correct its apiVersion, or leave it out with --exclude.`,
      );
    return resource && (resource.namespaced || isClusterWide) ? await write(resource.pathIn(namespace)) : undefined;
  } catch (error) {
    signal.throwIfAborted();
    const refusal = describeApiError(error);
    throw refusal === undefined ? error : new NotInstalled(`The cluster refused ${nameOfObject(object)}: ${refusal}`);
  }
}

const send = (method: string, path: string, body: object, { cluster, signal }: Installation): Promise<KubeObject> =>
  requestJson(cluster.api, `${path}?fieldValidation=Strict`, { method, body: JSON.stringify(body), signal });

/** Never changes an existing object outside the copy's namespace. */
export function createObject(
  original: KubeObject,
  install: Installation,
  isClusterWide = false,
): Promise<Created | undefined> {
  const { cluster, runId } = install;
  const object = placeObject(original, install);
  async function create(collection: string): Promise<Created> {
    if (isClusterWide) {
      object.metadata.labels = { ...object.metadata.labels, ...labelsOfRun(runId) };
      announceObject(cluster, { path: pathIn(collection, object), runId });
    }
    const created = await send("POST", collection, object, install).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      // A new namespace has its default ServiceAccount already, and an upgrade finds what the install left.
      return isClusterWide ? object : send("PATCH", pathIn(collection, object), object, install);
    });
    return { path: pathIn(collection, created), object: { ...created, kind: object.kind } };
  }
  return inCollection(object, install, create, isClusterWide);
}

export function patchObject(object: KubeObject, patch: object, install: Installation): Promise<Created | undefined> {
  return inCollection(object, install, async (collection) => {
    const path = pathIn(collection, object);
    return { path, object: await send("PATCH", path, patch, install) };
  });
}

/** With `untilGone`, it returns when the name is free again. */
export async function deleteObject(object: KubeObject, install: Installation, untilGone = false): Promise<void> {
  const { cluster, readyTimeoutSeconds, signal } = install;
  await inCollection(object, install, async (collection) => {
    const path = pathIn(collection, object);
    // By default, a Job leaves its pods behind.
    await requestJson(cluster.api, `${path}?propagationPolicy=Background`, { method: "DELETE", signal }).catch(
      ignoreMissing,
    );
    const isGone = async (): Promise<boolean> =>
      !(await requestJson(cluster.api, path, { signal }).catch(ignoreMissing));
    if (untilGone && !(await waitFor(isGone, { timeoutMs: readyTimeoutSeconds * 1000, intervalMs: 250, signal })))
      throw new NotInstalled(`${nameOfObject(object)} was deleted so that it could run again, but it did not go.`);
  });
}
