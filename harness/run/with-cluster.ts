import { EnvironmentError, messageOf } from "../basics/errors.js";
import { isKindCluster, type Cluster, type Lease } from "../cluster/cluster.js";
import type { Context } from "../cluster/host/context.js";
import { withClusterLock } from "../cluster/host/lock.js";
import { takeLease } from "../cluster/journal/lease.js";
import { restoreAndRelease } from "../disruption/undo/final-restore.js";
import { provideRestoredCluster } from "../disruption/undo/restored-cluster.js";
import { listLeftovers } from "../disruption/undo/undo.js";
import { withRetries } from "../kube/api.js";
import { userFacingErrorOf } from "../kube/failure.js";
import { deleteCluster } from "../provision/lifecycle.js";
import type { WantedCluster } from "../provision/spec.js";

export interface ClusterRequest {
  runId: string;
  wanted: WantedCluster;
  /** The user's cluster, in place of drainlab's own. */
  borrowed: Cluster | undefined;
  probeNamespace: string | undefined;
}

type Work = (cluster: Cluster, context: Context) => Promise<void>;

/** Runs `work` under the cluster's lock, and on a user's cluster under a lease. Then it restores the cluster. */
export async function withCluster(request: ClusterRequest, outer: Context, work: Work): Promise<void> {
  const { runId, wanted, borrowed, probeNamespace } = request;
  await withClusterLock({ ...outer, home: borrowed?.folder ?? outer.home }, async (locked) => {
    const context = { ...locked, home: outer.home };
    const found = borrowed ?? (await provideRestoredCluster(wanted, context));
    if (borrowed) await clearEarlierRun(borrowed, context);
    const retrying = (signal: AbortSignal): Cluster => ({
      ...found,
      api: withRetries(found.api, { signal, note: context.note }),
    });

    let lease: Lease | undefined;
    let signal = context.signal;
    const failures: unknown[] = [];
    try {
      if (borrowed) lease = await takeLease(retrying(signal), runId, probeNamespace);
      if (lease) signal = AbortSignal.any([signal, lease.lost]);
      await work({ ...retrying(signal), lease }, { ...context, signal });
    } catch (error) {
      failures.push(userFacingErrorOf(error, signal));
    }
    try {
      if (isKindCluster(found) && !found.state.kept) await deleteCluster(context);
      else if (!context.lockLost?.aborted) await restoreAndRelease(found, context);
    } catch (error) {
      // What is left on the cluster matters more than why the run ended, but the user needs to know both.
      if (!(error instanceof EnvironmentError)) throw error;
      throw new EnvironmentError([...failures, error].map(messageOf).join("\n"));
    } finally {
      await lease?.release();
    }
    if (failures.length > 0) throw failures[0];
  });
}

async function clearEarlierRun(cluster: Cluster, context: Context): Promise<void> {
  const leftovers = await listLeftovers(cluster);
  if (leftovers.length > 0) context.note(`Clearing up what an earlier run left behind: ${leftovers.join(", ")}`);
  await restoreAndRelease(cluster, context);
}
