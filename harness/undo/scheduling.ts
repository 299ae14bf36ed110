import type { V1Taint } from "@kubernetes/client-node";
import { hasStatus, STRATEGIC_MERGE } from "../cluster/api.js";
import type { Cluster } from "../cluster/cluster.js";
import { OUT_OF_SERVICE } from "../object-status.js";
import { announceChange, forgetChange, readJournal } from "./journal.js";

const TAINT = { key: OUT_OF_SERVICE, value: "nodeshutdown", effect: "NoExecute" };

async function setUnschedulable({ api }: Cluster, name: string, unschedulable: true | null): Promise<void> {
  await api.core.patchNode({ name, body: { spec: { unschedulable } } }, STRATEGIC_MERGE);
}

/** A node that somebody else has cordoned is left to them. */
export async function cordon(cluster: Cluster, node: string): Promise<void> {
  if ((await cluster.api.core.readNode({ name: node })).spec?.unschedulable) return;
  announceChange(cluster, { kind: "cordon", node });
  await setUnschedulable(cluster, node, true);
}

export async function uncordon(cluster: Cluster, node: string): Promise<void> {
  if (!readJournal(cluster).some((change) => change.kind === "cordon" && change.node === node)) return;
  await setUnschedulable(cluster, node, null);
  forgetChange(cluster, { kind: "cordon", node });
}

export async function markOutOfService(cluster: Cluster, node: string): Promise<void> {
  const { key } = TAINT;
  announceChange(cluster, { kind: "taint", node, key });
  await changeTaints(cluster, node, (taints) => [...taints.filter((taint) => taint.key !== key), TAINT]);
}

export async function removeTaint(cluster: Cluster, node: string, key: string): Promise<void> {
  await changeTaints(cluster, node, (taints) => taints.filter((taint) => taint.key !== key));
  forgetChange(cluster, { kind: "taint", node, key });
}

// A patch replaces the whole list, which the node controller also writes. The version makes it fail instead of undoing that.
async function changeTaints({ api }: Cluster, name: string, change: (taints: V1Taint[]) => V1Taint[]): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const { metadata, spec } = await api.core.readNode({ name });
    const body = {
      metadata: { resourceVersion: metadata?.resourceVersion },
      spec: { taints: change(spec?.taints ?? []) },
    };
    try {
      await api.core.patchNode({ name, body }, STRATEGIC_MERGE);
      return;
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === 10) throw error;
    }
  }
}
