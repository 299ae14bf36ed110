import { borrowCluster } from "../cluster/borrowed.js";
import type { Context } from "../cluster/context.js";
import { withClusterLock } from "../cluster/lock.js";
import { cleanUp, clearUp } from "../undo/cleanup.js";
import { interruptibly } from "./interruptibly.js";

async function cleanUpContext(name: string, context: Context): Promise<string[]> {
  const cluster = await borrowCluster({ context: name }, context.home);
  return withClusterLock({ ...context, home: cluster.folder }, (locked) => clearUp(cluster, locked));
}

export async function cleanup({ context: name }: { context?: string }): Promise<void> {
  const cleared = await interruptibly((context) =>
    name === undefined ? withClusterLock(context, cleanUp) : cleanUpContext(name, context),
  );
  console.log(cleared.length > 0 ? `Cleared up: ${cleared.join(", ")}.` : "Nothing was left behind.");
}
