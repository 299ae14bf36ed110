import { STRATEGIC_MERGE, type Api } from "../cluster/api.js";
import { EnvironmentError } from "../errors.js";
import { waitFor } from "../wait.js";

const MANAGED_BY = "app.kubernetes.io/managed-by";
/** The one finalizer that drainlab sets, in a claim. */
export const OUR_FINALIZER = "drainlab/claim";
const REMOVAL_TIMEOUT_SECONDS = 180;

export async function createNamespace(api: Api, name: string, runId: string, trialId?: string): Promise<void> {
  const labels = { [MANAGED_BY]: "drainlab", "drainlab/run": runId };
  const annotations = trialId === undefined ? undefined : { "drainlab/trial": trialId };
  await api.core.createNamespace({ body: { metadata: { name, labels, annotations } } });
}

/** The caller holds the cluster lock, so these belong to it or to a run that was killed. */
export async function listOurNamespaces(api: Api): Promise<string[]> {
  const { items } = await api.core.listNamespace({ labelSelector: `${MANAGED_BY}=drainlab,drainlab/run` });
  return items.map(({ metadata }) => metadata?.name ?? "");
}

export async function removeOurFinalizer(api: Api, namespace: string, name: string): Promise<void> {
  const body = { metadata: { "$deleteFromPrimitiveList/finalizers": [OUR_FINALIZER] } };
  await api.core.patchNamespacedPod({ namespace, name, body }, STRATEGIC_MERGE);
}

/** Returns once they are gone. An interruption does not stop it. */
export async function removeOurNamespaces(api: Api): Promise<void> {
  // What counts is that they go, which is checked below: a call can fail because a namespace is already going.
  await Promise.allSettled(
    (await listOurNamespaces(api)).map(async (namespace) => {
      await api.core.deleteNamespace({ name: namespace }).catch(() => undefined);
      // Nothing is measured any more, so there is no grace period to sit out. Zero would leave the processes running.
      await api.core.deleteCollectionNamespacedPod({ namespace, gracePeriodSeconds: 1 });
      for (const { metadata } of (await api.core.listNamespacedPod({ namespace })).items) {
        if (metadata?.finalizers?.includes(OUR_FINALIZER))
          await removeOurFinalizer(api, namespace, metadata.name ?? "");
      }
    }),
  );
  let left: string[] = [];
  const areGone = async (): Promise<boolean> => (left = await listOurNamespaces(api)).length === 0;
  if (await waitFor(areGone, { timeoutMs: REMOVAL_TIMEOUT_SECONDS * 1000, intervalMs: 500 })) return;
  throw new EnvironmentError(
    `These namespaces are still there after ${REMOVAL_TIMEOUT_SECONDS} s: ${left.join(", ")}. ` +
      "`drainlab cluster down` removes the whole cluster.",
  );
}
