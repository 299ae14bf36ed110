import { existsSync } from "node:fs";
import type { Cluster } from "../cluster/cluster.js";
import type { Context } from "../cluster/context.js";
import { ownEngineFolder } from "../cluster/engine/own.js";
import { deleteCluster, reconnect } from "../cluster/lifecycle.js";
import { readState } from "../cluster/state.js";
import { listLeftovers, restoreCluster } from "./undo.js";

/** Restores a cluster that stays, and returns in words what was left on it. */
export async function clearUp(cluster: Cluster, context: Context): Promise<string[]> {
  const leftovers = await listLeftovers(cluster);
  if (leftovers.length > 0) context.note("Restoring the cluster");
  await restoreCluster(cluster);
  return leftovers;
}

/** Removes what killed commands left, and returns it in words. A cluster from `cluster up` that still answers stays. */
export async function cleanUp(context: Context): Promise<string[]> {
  const state = await readState(context.home);
  const kept = state?.kept ? await reconnect(state) : undefined;
  if (kept) return clearUp(kept, context);
  const leftovers = [
    ...(state ? [`the cluster ${state.name}`] : []),
    ...(existsSync(ownEngineFolder(context.home)) ? ["drainlab's own engine"] : []),
  ];
  await deleteCluster(context);
  return leftovers;
}
