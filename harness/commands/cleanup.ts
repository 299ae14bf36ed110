import { InputError } from "../basics/errors.js";
import type { Context } from "../cluster/host/context.js";
import { withClusterLock } from "../cluster/host/lock.js";
import { connectUsersCluster } from "../cluster/users-cluster.js";
import { cleanUpKindCluster, cleanUpCluster, cleanUpDeadRuns } from "../disruption/undo/earlier-runs.js";
import type { OptionsOf } from "../options/commands.js";
import { mismatch } from "../text/wording.js";
import type { Events } from "./events.js";
import { interruptibly } from "./process/interruptibly.js";

async function cleanUpContext(name: string, probeNamespace: string | undefined, context: Context): Promise<string[]> {
  const cluster = await connectUsersCluster({ context: name }, context.home, context.signal);
  return withClusterLock({ ...context, home: cluster.folder }, async (locked) => {
    const own = await cleanUpCluster(cluster, locked);
    const others = await cleanUpDeadRuns(cluster, probeNamespace, locked).catch((error: unknown) => {
      if (own.length > 0) context.note(`Cleared up: ${own.join(", ")}.`);
      throw error;
    });
    return [...own, ...others];
  });
}

/** Returns what it has cleared up. */
export async function cleanup(
  { context: name, probeNamespace }: OptionsOf<"cleanup">,
  events: Events,
): Promise<string[]> {
  if (probeNamespace !== undefined && name === undefined)
    throw new InputError(["--probe-namespace: is for a cluster of yours, named with --context"]);
  if (probeNamespace !== undefined && !/^[a-z0-9][a-z0-9-]*$/.test(probeNamespace))
    throw new InputError([`--probe-namespace: ${mismatch("a name", probeNamespace)}`]);
  return interruptibly(events, (context) =>
    name === undefined ? withClusterLock(context, cleanUpKindCluster) : cleanUpContext(name, probeNamespace, context),
  );
}
