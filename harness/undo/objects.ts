/** The objects that a run makes outside its namespaces, and on a user's cluster those namespaces too. */
import type { KubernetesObject } from "@kubernetes/client-node";
import { ignoreMissing } from "../cluster/api.js";
import type { Cluster } from "../cluster/cluster.js";
import { requestJson } from "../cluster/raw-api.js";
import { EnvironmentError } from "../errors.js";
import { NEVER, waitFor } from "../wait.js";
import { readList, saveList } from "./journal.js";

export const RUN_LABEL = "drainlab/run";

const FILE = "objects.json";
const REMOVAL_TIMEOUT_SECONDS = 180;

interface Made {
  /** In the API. */
  path: string;
  runId: string;
}

export const readObjects = (cluster: Cluster): Made[] => readList<Made>(cluster, FILE);

export const labelsOfRun = (runId: string): Record<string, string> => ({
  "app.kubernetes.io/managed-by": "drainlab",
  [RUN_LABEL]: runId,
});

/** Call this before creating the object, which must carry the run's label. */
export function announceObject(cluster: Cluster, made: Made): void {
  saveList(cluster, FILE, [...readObjects(cluster).filter(({ path }) => path !== made.path), made]);
}

/** Returns once they are gone. One without the run's label was there first, and stays. */
export async function removeObjects(cluster: Cluster): Promise<void> {
  async function isLeft({ path, runId }: Made): Promise<boolean> {
    const { metadata } =
      (await requestJson<KubernetesObject>(cluster.api, path, { signal: NEVER }).catch(ignoreMissing)) ?? {};
    if (metadata?.labels?.[RUN_LABEL] !== runId) return false;
    if (metadata.deletionTimestamp) return true;
    const body = JSON.stringify({ propagationPolicy: "Foreground", preconditions: { uid: metadata.uid } });
    await requestJson(cluster.api, path, { method: "DELETE", body, signal: NEVER }).catch(ignoreMissing);
    return true;
  }

  async function areGone(): Promise<boolean> {
    const left: Made[] = [];
    for (const made of readObjects(cluster)) if (await isLeft(made)) left.push(made);
    saveList(cluster, FILE, left);
    return left.length === 0;
  }

  if (readObjects(cluster).length === 0) return;
  if (await waitFor(areGone, { timeoutMs: REMOVAL_TIMEOUT_SECONDS * 1000, intervalMs: 500 })) return;
  const paths = readObjects(cluster).map(({ path }) => path);
  throw new EnvironmentError(
    `These are still there after ${REMOVAL_TIMEOUT_SECONDS} s: ${paths.join(", ")}. \`drainlab cleanup\` tries again.`,
  );
}
