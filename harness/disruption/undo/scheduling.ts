import { randomBytes } from "node:crypto";
import type { V1Node, V1Taint } from "@kubernetes/client-node";
import type { Cluster } from "../../cluster/cluster.js";
import { announceChange, forgetChange, readJournal, type ChangeOf } from "../../cluster/journal/journal.js";
import { hasStatus, ignoreMissing, STRATEGIC_MERGE } from "../../kube/api.js";
import { OUT_OF_SERVICE } from "../../model/kubernetes/object-status.js";

const TAINT = { key: OUT_OF_SERVICE, value: "nodeshutdown", effect: "NoExecute" };
const ATTEMPTS = 10;

/**
 * Patches a node's spec with what `decide` returns for the current node. Others write to the node too, so the patch
 * names the version that was read. After a conflict it is decided again, and never undoes what they did.
 */
async function changeSpec(
  { api }: Cluster,
  name: string,
  decide: (node: V1Node) => Promise<object | undefined> | object | undefined,
  fieldManager?: string,
): Promise<void> {
  for (let attempt = 1; ; attempt++) {
    const node = await api.core.readNode({ name });
    const spec = await decide(node);
    if (!spec) return;
    const body = { metadata: { resourceVersion: node.metadata?.resourceVersion }, spec };
    try {
      await api.core.patchNode({ name, body, fieldManager }, STRATEGIC_MERGE);
      return;
    } catch (error) {
      if (!hasStatus(error, 409) || attempt === ATTEMPTS) throw error;
    }
  }
}

/** The API server notes who set each field, so a cordon that somebody has lifted and made again counts as theirs. */
function hasCordonBy({ metadata, spec }: V1Node, by: string | undefined): boolean {
  type Fields = { "f:spec"?: { "f:unschedulable"?: object } } | undefined;
  const owners = (metadata?.managedFields ?? []).filter(
    ({ fieldsV1 }) => (fieldsV1 as Fields)?.["f:spec"]?.["f:unschedulable"],
  );
  return spec?.unschedulable === true && (by === undefined || owners.every(({ manager }) => manager === by));
}

export async function isStillCordoned({ api }: Cluster, { node, by }: ChangeOf<"cordon">): Promise<boolean> {
  const found = await api.core.readNode({ name: node }).catch(ignoreMissing);
  return found ? hasCordonBy(found, by) : false;
}

/** A node that somebody else has cordoned is left to them. */
export async function cordon(cluster: Cluster, node: string): Promise<void> {
  const by = `drainlab-${randomBytes(4).toString("hex")}`;
  async function decide({ spec }: V1Node): Promise<object | undefined> {
    if (spec?.unschedulable) return undefined;
    announceChange(cluster, { kind: "cordon", node, by });
    await cluster.lease?.publish();
    return { unschedulable: true };
  }
  await changeSpec(cluster, node, decide, by);
}

export async function uncordon(cluster: Cluster, node: string): Promise<void> {
  const change = readJournal(cluster).find((it) => it.kind === "cordon" && it.node === node);
  if (change?.kind !== "cordon") return;
  const decide = (found: V1Node): object | undefined =>
    hasCordonBy(found, change.by) ? { unschedulable: null } : undefined;
  // The node may be gone, since an autoscaler soon removes one that has been drained.
  await changeSpec(cluster, node, decide).catch(ignoreMissing);
  forgetChange(cluster, change);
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

// A patch replaces the whole list, which the node controller also writes.
function changeTaints(cluster: Cluster, name: string, change: (taints: V1Taint[]) => V1Taint[]): Promise<void> {
  return changeSpec(cluster, name, ({ spec }) => ({ taints: change(spec?.taints ?? []) }));
}
