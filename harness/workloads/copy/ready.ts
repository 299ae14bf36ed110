/** Waits for the objects of a copy other than the workload under test. */
import type { V1Job, V1Pod } from "@kubernetes/client-node";
import { waitFor } from "../../basics/wait.js";
import { explainUnready, isNamedAfter, createStuckCheck } from "../../cluster/pods/unready.js";
import { desiredPodsOf, isRolledOut, type Controller } from "../../kube/controller.js";
import { requestJson } from "../../kube/raw-api.js";
import { isReady } from "../../model/kubernetes/object-status.js";
import { CONTROLLERS, nameOfObject, podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";
import { NotInstalled, type Created, type Installation } from "./objects.js";

type State = "waiting" | "ready" | "failed";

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
  const isChanged = CONTROLLERS.some((kind) => kind === object.kind) && (object.metadata.generation ?? 1) > 1;
  return status?.observedGeneration && hasAllPods && (!isChanged || isRolledOut(object)) ? "ready" : "waiting";
}

/** Waits until each is ready, or for a hook is done. When waiting longer is no use, it returns one that is not. */
export async function untilReady(
  created: Created[],
  isHook: boolean,
  install: Installation,
): Promise<KubeObject | undefined> {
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

async function giveUp(late: KubeObject | undefined, what: string, { cluster, namespace }: Installation): Promise<void> {
  if (!late) return;
  const why = await explainUnready(cluster, namespace, { owner: late.metadata.name });
  throw new NotInstalled(`${nameOfObject(late)}, ${what}. ${why}`);
}

/** `event` is such as `pre-install`. @throws NotInstalled */
export async function awaitHooks(hooks: Created[], event: string, install: Installation): Promise<void> {
  await giveUp(await untilReady(hooks, true, install), `a ${event} hook, did not succeed`, install);
}

/** @throws NotInstalled */
export async function awaitOthers(others: Created[], install: Installation): Promise<void> {
  const what = "which runs beside the workload, is not ready; --exclude leaves it out";
  await giveUp(await untilReady(others, false, install), what, install);
}
