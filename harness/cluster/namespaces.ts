import { basename } from "node:path/posix";
import type { V1ObjectMeta } from "@kubernetes/client-node";
import { EnvironmentError, InputError } from "../basics/errors.js";
import { allEnded, waitFor } from "../basics/wait.js";
import { describeApiError, hasStatus, ignoreMissing, STRATEGIC_MERGE, type Api } from "../kube/api.js";
import { show } from "../text/wording.js";
import type { Cluster } from "./cluster.js";
import { announceObject, forgetObjects, labelsOfRun, readObjects, RUN_LABEL } from "./journal/objects.js";

/** The one finalizer that drainlab sets, in a claim. */
export const OUR_FINALIZER = "drainlab/claim";
const REMOVAL_TIMEOUT_SECONDS = 180;
const NUDGE_EVERY_SECONDS = 20;
const ENFORCE = "pod-security.kubernetes.io/enforce";
const LEVELS_LOOSEST_FIRST = ["baseline", "restricted"];

const pathOf = (name: string): string => `/api/v1/namespaces/${name}`;

type NamespaceMetadata = Pick<V1ObjectMeta, "labels" | "annotations">;

/** Creates a namespace that is removed when the cluster is next restored. */
export async function createNamespace(
  cluster: Cluster,
  name: string,
  runId: string,
  like?: NamespaceMetadata,
): Promise<void> {
  if (!cluster.can.clearAnyRun) announceObject(cluster, { path: pathOf(name), runId });
  await cluster.lease?.publish();
  await makeNamespace(cluster, name, runId, like);
}

/**
 * Creates a namespace that the caller has put in a journal. The shipped roles, like many clusters' own policies, refuse
 * one that enforces no Pod Security level. It then gets the loosest level that is allowed. No level is set before such
 * a refusal, since it would replace the cluster's default.
 */
export async function makeNamespace(
  { api }: Cluster,
  name: string,
  runId: string,
  like?: NamespaceMetadata,
): Promise<void> {
  const metadata = { name, labels: { ...like?.labels, ...labelsOfRun(runId) }, annotations: like?.annotations };
  const stricter = LEVELS_LOOSEST_FIRST.slice(LEVELS_LOOSEST_FIRST.indexOf(metadata.labels[ENFORCE] ?? "") + 1);
  for (;;) {
    try {
      return void (await api.core.createNamespace({ body: { metadata } }));
    } catch (error) {
      const level = stricter.shift();
      if (level === undefined || !describeApiError(error)?.includes(ENFORCE)) throw error;
      metadata.labels[ENFORCE] = level;
    }
  }
}

/**
 * The caller holds the cluster lock, so these namespaces belong to it or to a run that was killed. Other people's runs
 * may be using a user's cluster, so there only those in the journal count.
 */
export async function listOurNamespaces(cluster: Cluster): Promise<string[]> {
  const { core } = cluster.api;
  if (cluster.can.clearAnyRun) {
    const { items } = await core.listNamespace({ labelSelector: `app.kubernetes.io/managed-by=drainlab,${RUN_LABEL}` });
    return items.map(({ metadata }) => metadata?.name ?? "");
  }
  const ours = readObjects(cluster).map(async ({ path, runId }) => {
    const name = basename(path);
    const found = path === pathOf(name) ? await core.readNamespace({ name }).catch(ignoreMissing) : undefined;
    return found?.metadata?.labels?.[RUN_LABEL] === runId ? [name] : [];
  });
  return (await Promise.all(ours)).flat();
}

// With these labels, a GitOps tool would treat the namespace as one of its own.
const OWNERSHIP_LABELS = /^(kubernetes\.io\/metadata\.name|app\.kubernetes\.io\/instance)$|(argoproj|fluxcd)\.io\//;

/** The metadata that makes admission treat another namespace like this one. Linkerd uses an annotation for that. */
export async function namespaceMetadataOf({ core }: Api, name: string): Promise<NamespaceMetadata> {
  const { metadata } = (await core.readNamespace({ name }).catch(ignoreMissing)) ?? {};
  if (!metadata) throw new InputError([`--like-namespace: the cluster has no namespace ${show(name)}`]);
  const kept = (map: Record<string, string> = {}, test: (key: string) => boolean): Record<string, string> =>
    Object.fromEntries(Object.entries(map).filter(([key]) => test(key)));
  return {
    labels: kept(metadata.labels, (key) => !OWNERSHIP_LABELS.test(key)),
    annotations: kept(metadata.annotations, (key) => key.includes("linkerd.io/")),
  };
}

export async function removeFinalizers(api: Api, namespace: string, name: string, finalizers: string[]): Promise<void> {
  const body = { metadata: { "$deleteFromPrimitiveList/finalizers": finalizers } };
  await api.core.patchNamespacedPod({ namespace, name, body }, STRATEGIC_MERGE);
}

/** Deletes the namespaces and their pods, and returns their names without waiting for them to go. */
export async function beginRemovingNamespaces(cluster: Cluster): Promise<string[]> {
  const { api } = cluster;
  const left = await listOurNamespaces(cluster);
  await allEnded(
    left.map((name) =>
      // A conflict means that it is already being deleted.
      api.core.deleteNamespace({ name }).catch((error: unknown) => hasStatus(error, 409) || ignoreMissing(error)),
    ),
  );
  // These calls only speed up the removal, and not every role allows them.
  await Promise.allSettled(
    left.map(async (namespace) => {
      // Nothing is measured any more, so the grace period can be cut. Zero would leave the processes running.
      await api.core.deleteCollectionNamespacedPod({ namespace, gracePeriodSeconds: 1 });
      // On a user's cluster a finalizer may have a controller, with something outside the cluster to clear up.
      if (!cluster.can.clearAnyRun) return;
      for (const { metadata } of (await api.core.listNamespacedPod({ namespace })).items) {
        const { name = "", finalizers } = metadata ?? {};
        if (finalizers) await removeFinalizers(api, namespace, name, finalizers).catch(ignoreMissing);
      }
    }),
  );
  return left;
}

/** Begins to remove the namespaces of drainlab's own cluster, and returns whether their pods were soon gone. */
export async function emptyOurNamespaces(cluster: Cluster): Promise<boolean> {
  const names = await beginRemovingNamespaces(cluster);
  async function areEmpty(): Promise<boolean> {
    const { items } = await cluster.api.core.listPodForAllNamespaces();
    return !items.some(({ metadata }) => names.includes(metadata?.namespace ?? ""));
  }
  return (
    names.length === 0 || Boolean(await waitFor(areEmpty, { timeoutMs: NUDGE_EVERY_SECONDS * 1000, intervalMs: 300 }))
  );
}

/** Returns once the namespaces are gone. An interruption does not stop it. */
export async function removeOurNamespaces(cluster: Cluster): Promise<void> {
  const { api } = cluster;
  let left = await beginRemovingNamespaces(cluster);
  async function areGone(): Promise<boolean> {
    const before = left;
    left = await listOurNamespaces(cluster);
    if (!cluster.can.clearAnyRun) forgetObjects(cluster, before.filter((name) => !left.includes(name)).map(pathOf));
    return left.length === 0;
  }
  for (let waited = 0; waited < REMOVAL_TIMEOUT_SECONDS; waited += NUDGE_EVERY_SECONDS) {
    if (await waitFor(areGone, { timeoutMs: NUDGE_EVERY_SECONDS * 1000, intervalMs: 200 })) return;
    // After it finds a pod, the namespace controller waits half of the pod's grace period, or until a change like this.
    const body = { metadata: { annotations: { "drainlab/nudged": new Date().toISOString() } } };
    await Promise.allSettled(left.map((name) => api.core.patchNamespace({ name, body }, STRATEGIC_MERGE)));
  }
  throw new EnvironmentError(
    `These namespaces are still there after ${REMOVAL_TIMEOUT_SECONDS} s: ${left.join(", ")}. ` +
      (cluster.can.deleteCluster
        ? "`drainlab cluster down` removes the whole cluster."
        : "`drainlab explain --context` says what holds their pods."),
  );
}
