import { EnvironmentError } from "../basics/errors.js";
import { connectCluster, type KindCluster } from "../cluster/cluster.js";
import { askCommand } from "../cluster/host/command.js";
import type { Context } from "../cluster/host/context.js";
import { folderOfState, readState, removeState, type ClusterState } from "../cluster/state.js";
import { describeApiError } from "../kube/api.js";
import { createCluster, NODE_IMAGES } from "./create.js";
import { stopOwnEngine } from "./engine/own.js";
import { runKind } from "./kind.js";
import { waitUntilReady } from "./ready.js";
import { checkMatches, type WantedCluster } from "./spec.js";

/**
 * Returns the cluster that `cluster up` left, or else a new one, which the caller keeps or deletes.
 * The caller holds the cluster lock, so any other cluster on record is the leftover of a killed command.
 * `clearUp` undoes what an earlier run left on a running cluster, such as a node that is off.
 */
export async function provideCluster(
  wanted: WantedCluster,
  context: Context,
  clearUp: (kept: KindCluster) => Promise<void>,
): Promise<KindCluster> {
  const state = await readState(context.home);
  const kept = state?.kept ? await reconnect(state) : undefined;
  if (kept) {
    context.note(`Using the running cluster ${kept.state.name}`);
    await clearUp(kept);
    await waitUntilReady(kept, context.signal);
    await checkMatches(kept, wanted, context.signal);
    return kept;
  }
  if (state) {
    context.note(
      state.kept ? "The cluster from `cluster up` no longer answers" : "An earlier command left a cluster behind",
    );
    await deleteCluster(context);
  }
  try {
    return await createCluster(wanted, context);
  } catch (error) {
    await deleteCluster(context);
    throw error;
  }
}

export async function reconnect(state: ClusterState): Promise<KindCluster | undefined> {
  try {
    return await connectCluster(state, NODE_IMAGES[state.nodeImage]);
  } catch (error) {
    const lostKubeconfig = (error as NodeJS.ErrnoException).code === "ENOENT";
    if (lostKubeconfig || describeApiError(error) !== undefined) return undefined;
    throw error;
  }
}

/** Removes the cluster and drainlab's own engine, whatever state they are in. An interruption does not stop it. */
export async function deleteCluster(context: Context): Promise<void> {
  if (context.lockLost?.aborted) return;
  const state = await readState(context.home);
  if (state) {
    context.note(`Deleting the cluster ${state.name}`);
    const { engine } = state;
    const engineAnswers = (await askCommand(engine.client, ["info"], { env: engine.env })) !== undefined;
    const deleteNodes = (): Promise<string> => runKind(state, ["delete", "cluster"], { timeoutMs: 120_000 });
    if (engine.kind === "own") {
      // Stopping the engine ends its nodes in any case.
      if (engineAnswers) await deleteNodes().catch(() => undefined);
    } else if (engineAnswers) {
      await deleteNodes();
    } else {
      throw new EnvironmentError(
        `The nodes of ${state.name} are in ${engine.kind}, which does not answer, and would start again with it. ` +
          `Start it and run \`drainlab cluster down\`. If it is gone for good, delete ${folderOfState(state)}.`,
      );
    }
  }
  await stopOwnEngine(context.home);
  await removeState(context.home);
}
