import { existsSync } from "node:fs";
import { join } from "node:path";
import { EnvironmentError } from "../../basics/errors.js";
import { packageFile } from "../../basics/package-files.js";
import type { Cluster } from "../../cluster/cluster.js";
import { withScratchFolder } from "../../cluster/host/cache.js";
import type { Context } from "../../cluster/host/context.js";
import { findDeadRuns, type DeadRun } from "../../cluster/journal/dead-runs.js";
import { CHANGES, saveList } from "../../cluster/journal/journal.js";
import { LEASES, OBJECTS } from "../../cluster/journal/objects.js";
import { describeObject, kubectlFor } from "../../cluster/journal/remains.js";
import { readState } from "../../cluster/state.js";
import { describeApiError, hasStatus } from "../../kube/api.js";
import { ownEngineFolder } from "../../provision/engine/own.js";
import { deleteCluster, reconnect } from "../../provision/lifecycle.js";
import { restoreAndRelease } from "./final-restore.js";
import { listLeftovers } from "./undo.js";

/** Restores a cluster that is not to be deleted, and returns a description of what had been left on it. */
export async function cleanUpCluster(cluster: Cluster, context: Context): Promise<string[]> {
  const leftovers = await listLeftovers(cluster).catch((error: unknown) => {
    // Restoring will get the same error, and then says what remains.
    if (describeApiError(error) === undefined) throw error;
    return ["what an earlier run left"];
  });
  if (leftovers.length > 0) context.note("Restoring the cluster");
  await restoreAndRelease(cluster, context);
  return leftovers;
}

async function clearUpAfter(cluster: Cluster, { runId, lease, journal }: DeadRun, context: Context): Promise<string[]> {
  if (!journal) {
    throw new EnvironmentError(
      `The run ${runId} is dead, but its lease has no journal that this drainlab can read. Look for cordoned nodes, and run:\n` +
        `  ${kubectlFor(cluster, "delete", "namespace", "-l", `drainlab/run=${runId}`)}\n  ${describeObject(cluster, lease.path)}`,
    );
  }
  // Their journal is kept apart from this machine's, or every later run here would have to clear it up first.
  return withScratchFolder(join(cluster.folder, "dead-run-"), (folder) => {
    const theirs = { ...cluster, folder };
    saveList(theirs, CHANGES, journal.changes);
    saveList(theirs, OBJECTS, journal.objects);
    saveList(theirs, LEASES, [lease]);
    return cleanUpCluster(theirs, context);
  });
}

/** Undoes what dead runs of any machine left on a user's cluster, and returns it in words. */
export async function cleanUpDeadRuns(
  cluster: Cluster,
  namespace: string | undefined,
  context: Context,
): Promise<string[]> {
  const { dead, live } = await findDeadRuns(cluster.api, namespace, context).catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
    throw new EnvironmentError(
      `Cannot tell what runs of other machines left: ${describeApiError(error)}\n` +
        `An administrator can grant that with ${packageFile("rbac", "watch.yaml")}. If the runs had --probe-namespace, give it here too.`,
    );
  });
  for (const runId of live) context.note(`Leaving the run ${runId} alone: it is alive`);
  const [cleared, failures]: [string[], string[]] = [[], []];
  for (const run of dead) {
    context.signal.throwIfAborted();
    try {
      cleared.push(...(await clearUpAfter(cluster, run, context)));
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      failures.push(error.message);
    }
  }
  if (failures.length === 0) return cleared;
  if (cleared.length > 0) context.note(`Cleared up: ${cleared.join(", ")}.`);
  throw new EnvironmentError(failures.join("\n"));
}

/** Removes what killed commands left, and returns it in words. A cluster from `cluster up` that still answers stays. */
export async function cleanUpKindCluster(context: Context): Promise<string[]> {
  const state = await readState(context.home);
  const kept = state?.kept ? await reconnect(state) : undefined;
  if (kept) return cleanUpCluster(kept, context);
  const leftovers = [
    ...(state ? [`the cluster ${state.name}`] : []),
    ...(existsSync(ownEngineFolder(context.home)) ? ["drainlab's own engine"] : []),
  ];
  await deleteCluster(context);
  return leftovers;
}
