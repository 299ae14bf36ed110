import { existsSync } from "node:fs";
import type { Context } from "../cluster/context.js";
import { ownEngineFolder } from "../cluster/engine/own.js";
import { deleteCluster, reconnect } from "../cluster/lifecycle.js";
import { readState } from "../cluster/state.js";
import { listLeftovers, restoreCluster } from "./undo.js";

/** Removes what killed commands left, and returns it in words. A cluster from `cluster up` that still answers stays. */
export async function cleanUp(context: Context): Promise<string[]> {
  const state = await readState(context.home);
  const kept = state?.kept ? await reconnect(state) : undefined;
  if (kept) {
    const leftovers = await listLeftovers(kept);
    if (leftovers.length > 0) context.note(`Restoring the cluster ${kept.state.name}`);
    await restoreCluster(kept);
    return leftovers;
  }
  const leftovers = [
    ...(state ? [`the cluster ${state.name}`] : []),
    ...(existsSync(ownEngineFolder(context.home)) ? ["drainlab's own engine"] : []),
  ];
  await deleteCluster(context);
  return leftovers;
}
