import type { V1Job, V1Pod, V1PodSpec } from "@kubernetes/client-node";
import type { Cluster } from "../../cluster/cluster.js";
import { announceObject, labelsOfRun } from "../../cluster/journal/objects.js";
import { drawTo, keepOff } from "../../cluster/pods/affinity.js";
import { explainUnready, isNamedAfter, watchForTrouble } from "../../cluster/pods/unready.js";
import { describeApiError, hasStatus } from "../../kube/api.js";
import { wantedBy, type Controller } from "../../kube/controller.js";
import { findResource } from "../../kube/discovery.js";
import { requestJson } from "../../kube/raw-api.js";
import type { Copy } from "../../manifests/copy/copy.js";
import { moveTo } from "../../manifests/copy/move.js";
import { isReady } from "../../model/kubernetes/object-status.js";
import { isBuiltIn, nameOfObject, podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import { waitFor } from "../../wait.js";

/** Where a copy goes. */
export interface Site {
  cluster: Cluster;
  namespace: string;
  runId: string;
  copy: Copy;
  /** The node that its trial disrupts. */
  victim: string | undefined;
  timeoutSeconds: number;
  /** Whether the API server has refused to create a pod there. */
  refusesPods(this: void): boolean;
  signal: AbortSignal;
}

/** The copy cannot be made. It says nothing of how the workload stops. */
export class NotInstalled extends Error {}

interface Made {
  path: string;
  object: KubeObject;
}

type State = "waiting" | "there" | "failed";

function placed(original: KubeObject, { cluster, namespace, copy, victim }: Site): KubeObject {
  const object = moveTo(namespace, original, copy);
  const pod = podSpecOf(object) as V1PodSpec;
  if (!pod || victim === undefined) return object;
  if (original !== copy.workload) keepOff(victim, pod);
  else if (!cluster.can.useEveryNode) drawTo(victim, pod);
  return object;
}

/** Undefined for one that the plan has said may be left out. It only ever changes what is in the copy's own namespace. */
export async function createObject(original: KubeObject, site: Site, isClusterWide = false): Promise<Made | undefined> {
  const { cluster, namespace, runId, signal } = site;
  const object = placed(original, site);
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
    const made = await send("POST", collection).catch((error: unknown) => {
      if (!hasStatus(error, 409)) throw error;
      // A new namespace has its default ServiceAccount already.
      return isClusterWide ? object : send("PATCH", pathOf(object));
    });
    return { path: pathOf(made), object: { ...made, kind: object.kind } };
  } catch (error) {
    signal.throwIfAborted();
    const refusal = describeApiError(error);
    throw refusal === undefined ? error : new NotInstalled(`The cluster refused ${nameOfObject(object)}: ${refusal}`);
  }
}

function stateOf(object: KubeObject, isHook: boolean): State {
  const has = (type: string): boolean =>
    (object as V1Job).status?.conditions?.some((it) => it.type === type && it.status === "True") ?? false;
  if (object.kind === "CustomResourceDefinition") return has("Established") ? "there" : "waiting";
  if (object.kind === "Job") return has("Complete") ? "there" : has("Failed") ? "failed" : "waiting";
  if (object.kind === "Pod") {
    const phase = (object as V1Pod).status?.phase;
    return phase === "Succeeded" || (!isHook && isReady(object)) ? "there" : phase === "Failed" ? "failed" : "waiting";
  }
  if (!podSpecOf(object) || object.kind === "CronJob" || object.kind === "PodTemplate") return "there";
  const { status } = object as Controller;
  const isWhole = (status?.readyReplicas ?? status?.numberReady ?? 0) >= (wantedBy(object) ?? 0);
  return status?.observedGeneration && isWhole ? "there" : "waiting";
}

/** Returns the first that is not ready, or for a hook not done, when waiting longer is no use. */
async function untilThere(made: Made[], isHook: boolean, site: Site): Promise<KubeObject | undefined> {
  const { cluster, namespace, signal } = site;
  const isStuck = watchForTrouble(cluster, { isPatient: true });
  let late: KubeObject | undefined;
  async function isDecided(): Promise<boolean> {
    const objects = await Promise.all(made.map(({ path }) => requestJson<KubeObject>(cluster.api, path, { signal })));
    const failed = objects.find((object) => stateOf(object, isHook) === "failed");
    late = failed ?? objects.find((object) => stateOf(object, isHook) === "waiting");
    if (!late || failed) return true;
    const { items } = await cluster.api.core.listNamespacedPod({ namespace });
    // The workload may well crash until its hook has run.
    const isAwaited = (pod: V1Pod): boolean => made.some(({ object }) => isNamedAfter(object.metadata.name, pod));
    return isStuck(items.filter(isAwaited), site.refusesPods());
  }
  await waitFor(isDecided, { timeoutMs: site.timeoutSeconds * 1000, intervalMs: 500, signal });
  return late;
}

/** Creates all but the Service, and returns when all but the workload is ready. @throws NotInstalled */
export async function installCopy(site: Site): Promise<void> {
  const { cluster, namespace, copy } = site;
  async function giveUp(late: KubeObject, what: string): Promise<never> {
    const why = await explainUnready(cluster, namespace, { owner: late.metadata.name });
    throw new NotInstalled(`${nameOfObject(late)}, ${what}. ${why}`);
  }

  const unready: Made[] = [];
  for (const { part, objects } of copy.steps) {
    const made: Made[] = [];
    for (const object of objects) {
      const one = await createObject(object, site, part === "cluster-wide");
      if (one) made.push(one);
    }
    if (part === "setting" || objects.includes(copy.workload)) continue;
    const isHook = part.endsWith("-install");
    const late = await untilThere(made, isHook, site);
    if (late && isHook) await giveUp(late, `a ${part} hook, did not succeed`);
    // It may need the workload, or a hook that comes after that.
    if (late) unready.push(...made);
  }
  const late = unready.length > 0 ? await untilThere(unready, false, site) : undefined;
  if (late) await giveUp(late, "which is to run beside it, is not ready; --exclude leaves it out");
}
