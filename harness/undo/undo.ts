import type { Cluster } from "../cluster/cluster.js";
import { counted } from "../quantities.js";
import { listOurNamespaces, removeOurNamespaces } from "../workload/namespaces.js";
import { thawRuntime } from "./freeze.js";
import { readJournal, type Change } from "./journal.js";
import { powerOn } from "./power.js";
import { removeTaint, uncordon } from "./scheduling.js";

const NEVER = new AbortController().signal;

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
  for (const change of readJournal(cluster.state).reverse()) await undo(cluster, change, signal);
}

/** What runs have left on the cluster, in words. The caller holds the cluster lock, so no run is at work. */
export async function listLeftovers(cluster: Cluster): Promise<string[]> {
  const { length } = await listOurNamespaces(cluster.api);
  return [...readJournal(cluster.state).map(describe), ...(length > 0 ? [counted(length, "namespace")] : [])];
}

/** Leaves the cluster as it was before any run. An interruption does not stop it. */
export async function restoreCluster(cluster: Cluster): Promise<void> {
  // Nodes first: a namespace cannot go while a pod of it is on a node that is off.
  await undoChanges(cluster, NEVER);
  await removeOurNamespaces(cluster.api);
}
