/** The objects that a run makes outside its namespaces, and on a user's cluster those namespaces too. */
import type { KubernetesObject } from "@kubernetes/client-node";
import { EnvironmentError } from "../../basics/errors.js";
import { NEVER, waitFor } from "../../basics/wait.js";
import { ignoreMissing } from "../../kube/api.js";
import { requestJson } from "../../kube/raw-api.js";
import type { Cluster } from "../cluster.js";
import { readList, saveList } from "./journal.js";

export const RUN_LABEL = "drainlab/run";

export const OBJECTS = "objects.json";
/** Leases have their own list, since a lease outlasts the objects of every round. */
export const LEASES = "leases.json";

const REMOVAL_TIMEOUT_SECONDS = 180;

export interface RunObject {
  /** The object's path in the API. */
  path: string;
  runId: string;
}

export const readObjects = (cluster: Cluster, list = OBJECTS): RunObject[] => readList(cluster, list);

export const labelsOfRun = (runId: string): Record<string, string> => ({
  "app.kubernetes.io/managed-by": "drainlab",
  [RUN_LABEL]: runId,
});

/** Call this before creating the object, which must carry the run's label. */
export function announceObject(cluster: Cluster, object: RunObject, list = OBJECTS): void {
  saveList(cluster, list, [...readObjects(cluster, list).filter(({ path }) => path !== object.path), object]);
}

/** Call this once the objects are gone. */
export function forgetObjects(cluster: Cluster, paths: string[], list = OBJECTS): void {
  if (paths.length === 0) return;
  const left = readObjects(cluster, list).filter(({ path }) => !paths.includes(path));
  saveList(cluster, list, left);
}

/** Returns once the listed objects are gone. One without the run's label is not ours, and is left alone. */
export async function removeObjects(cluster: Cluster, list = OBJECTS): Promise<void> {
  async function isLeft({ path, runId }: RunObject): Promise<boolean> {
    const { metadata } =
      (await requestJson<KubernetesObject>(cluster.api, path, { signal: NEVER }).catch(ignoreMissing)) ?? {};
    if (metadata?.labels?.[RUN_LABEL] !== runId) return false;
    if (metadata.deletionTimestamp) return true;
    // A Job is gone only when its pods are.
    const propagationPolicy = list === OBJECTS ? "Foreground" : "Background";
    const body = JSON.stringify({ propagationPolicy, preconditions: { uid: metadata.uid } });
    await requestJson(cluster.api, path, { method: "DELETE", body, signal: NEVER }).catch(ignoreMissing);
    return true;
  }

  async function areGone(): Promise<boolean> {
    for (const it of readObjects(cluster, list)) if (!(await isLeft(it))) forgetObjects(cluster, [it.path], list);
    return readObjects(cluster, list).length === 0;
  }

  if (await waitFor(areGone, { timeoutMs: REMOVAL_TIMEOUT_SECONDS * 1000, intervalMs: 500 })) return;
  const paths = readObjects(cluster, list).map(({ path }) => path);
  throw new EnvironmentError(`These are still there after ${REMOVAL_TIMEOUT_SECONDS} s: ${paths.join(", ")}.`);
}
