import { NEVER } from "../../basics/wait.js";
import { asKindCluster, type Cluster } from "../../cluster/cluster.js";
import { describeChange, readJournal, type Change } from "../../cluster/journal/journal.js";
import { LEASES, readObjects, removeObjects } from "../../cluster/journal/objects.js";
import {
  beginRemovingNamespaces,
  emptyOurNamespaces,
  listOurNamespaces,
  removeOurNamespaces,
} from "../../cluster/namespaces.js";
import { describeApiError } from "../../kube/api.js";
import { transientKindOf } from "../../kube/outage.js";
import { counted } from "../../text/quantities.js";
import { confinedNamespaces, removeFirewall } from "../../workloads/copy/egress/nodes.js";
import { removeVolumeFolders } from "../../workloads/copy/volumes.js";
import { thawRuntime } from "./freeze.js";
import { powerOn } from "./power.js";
import { isStillCordoned, removeTaint, uncordon } from "./scheduling.js";

function undo(cluster: Cluster, change: Change, signal: AbortSignal): Promise<void> {
  switch (change.kind) {
    case "cordon":
      return uncordon(cluster, change.node);
    case "taint":
      return removeTaint(cluster, change.node, change.key);
    case "power":
      return powerOn(cluster, change, signal);
    case "freeze":
      return thawRuntime(cluster, change);
  }
}

/** Undoes what the journal lists, newest first. If it is interrupted, the rest stays in the journal. */
export async function undoChanges(cluster: Cluster, signal: AbortSignal): Promise<void> {
  for (const change of readJournal(cluster).reverse()) await undo(cluster, change, signal);
}

/** Describes what runs have left on the cluster. The caller holds the cluster lock, so no run is using it. */
export async function listLeftovers(cluster: Cluster): Promise<string[]> {
  const namespaces = (await listOurNamespaces(cluster)).length;
  const others = readObjects(cluster).filter(({ path }) => !/^\/api\/v1\/namespaces\/[^/]+$/.test(path)).length;
  const changes: Change[] = [];
  for (const change of readJournal(cluster))
    if (change.kind !== "cordon" || (await isStillCordoned(cluster, change))) changes.push(change);
  const leftovers = [
    ...changes.map(describeChange),
    ...(namespaces > 0 ? [counted(namespaces, "namespace")] : []),
    ...(others > 0 ? [counted(others, "other object")] : []),
    ...(cluster.can.reachNodes && confinedNamespaces(cluster).length > 0 ? ["the firewall around a copy"] : []),
  ];
  if (leftovers.length > 0) return leftovers;
  return readObjects(cluster, LEASES).map(({ runId }) => `the lease of run ${runId}`);
}

/** A namespace cannot go while one of its pods is on a node that is off, but its removal can begin. */
async function restoreNodes(cluster: Cluster): Promise<void> {
  if (readJournal(cluster).some(({ kind }) => kind === "power")) await beginRemovingNamespaces(cluster).catch(() => []);
  await undoChanges(cluster, NEVER);
}

/**
 * Makes drainlab's own cluster ready for another round, after one that ran only samples. Kubernetes takes over 5 s to
 * remove a namespace, and one with no pods is in nobody's way, so this does not wait for that.
 */
export async function clearSamples(cluster: Cluster): Promise<void> {
  if (readObjects(cluster).length > 0) return restoreCluster(cluster);
  await restoreNodes(cluster);
  if (!(await emptyOurNamespaces(cluster))) await restoreCluster(cluster);
}

/** Leaves the cluster as it was before any run, but for the lease. An interruption does not stop it. */
export async function restoreCluster(cluster: Cluster): Promise<void> {
  const refusals: unknown[] = [];
  // If the cluster refuses one step, the other steps are still tried.
  function goOnIfRefused(error: unknown): void {
    if (describeApiError(error) === undefined || transientKindOf(error, cluster.api.outages)) throw error;
    refusals.push(error);
  }
  await restoreNodes(cluster).catch(goOnIfRefused);
  await removeOurNamespaces(cluster).catch(goOnIfRefused);
  // A copy whose namespace is still there must stay confined.
  if (cluster.can.reachNodes && refusals.length === 0) await removeFirewall(cluster);
  if (cluster.can.provideVolumes) await removeVolumeFolders(asKindCluster(cluster));
  await removeObjects(cluster).catch(goOnIfRefused);
  if (refusals.length > 0) throw refusals[0];
}
