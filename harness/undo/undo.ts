import { isOwn, type Cluster } from "../cluster/cluster.js";
import { confinedNamespaces, removeFirewall } from "../egress/nodes.js";
import { counted } from "../quantities.js";
import { NEVER } from "../wait.js";
import { listOurNamespaces, removeOurNamespaces } from "../workload/namespaces.js";
import { removeVolumeFolders } from "../workload/volumes.js";
import { thawRuntime } from "./freeze.js";
import { readJournal, type Change } from "./journal.js";
import { readObjects, removeObjects } from "./objects.js";
import { powerOn } from "./power.js";
import { removeTaint, uncordon } from "./scheduling.js";

function undo(cluster: Cluster, change: Change, signal: AbortSignal): Promise<void> {
  switch (change.kind) {
    case "cordon":
      return uncordon(cluster, change.node);
    case "taint":
      return removeTaint(cluster, change.node, change.key);
    case "power":
      return powerOn(cluster, change, signal);
    case "freeze":
      return thawRuntime(cluster, change.node, change.sandbox);
  }
}

function describe(change: Change): string {
  const what = {
    cordon: "a cordon on",
    taint: "the out-of-service taint on",
    power: "the stopped node",
    freeze: "a frozen pod sandbox on",
  };
  return `${what[change.kind]} ${change.node}`;
}

/** Undoes what the journal lists, newest first. If it is cut off, the rest stays in the journal. */
export async function undoChanges(cluster: Cluster, signal: AbortSignal): Promise<void> {
  for (const change of readJournal(cluster).reverse()) await undo(cluster, change, signal);
}

/** What runs have left on the cluster, in words. The caller holds the cluster lock, so no run is at work. */
export async function listLeftovers(cluster: Cluster): Promise<string[]> {
  const namespaces = (await listOurNamespaces(cluster)).length;
  const others = readObjects(cluster).filter(({ path }) => !/^\/api\/v1\/namespaces\/[^/]+$/.test(path)).length;
  return [
    ...readJournal(cluster).map(describe),
    ...(namespaces > 0 ? [counted(namespaces, "namespace")] : []),
    ...(others > 0 ? [counted(others, "other object")] : []),
    ...(isOwn(cluster) && confinedNamespaces(cluster).length > 0 ? ["the firewall around a copy"] : []),
  ];
}

/** Leaves the cluster as it was before any run. An interruption does not stop it. */
export async function restoreCluster(cluster: Cluster): Promise<void> {
  // Nodes first: a namespace cannot go while a pod of it is on a node that is off.
  await undoChanges(cluster, NEVER);
  await removeOurNamespaces(cluster);
  if (isOwn(cluster)) await removeFirewall(cluster);
  if (isOwn(cluster)) await removeVolumeFolders(cluster);
  await removeObjects(cluster);
}
