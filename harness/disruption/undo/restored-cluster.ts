import type { KindCluster } from "../../cluster/cluster.js";
import type { Context } from "../../cluster/host/context.js";
import { provideCluster } from "../../provision/lifecycle.js";
import type { WantedCluster } from "../../provision/spec.js";
import { listLeftovers, restoreCluster } from "./undo.js";

/** drainlab's own cluster, new or running, with nothing left of an earlier run. */
export function provideRestoredCluster(wanted: WantedCluster, context: Context): Promise<KindCluster> {
  return provideCluster(wanted, context, async (kept) => {
    const leftovers = await listLeftovers(kept);
    if (leftovers.length === 0) return;
    context.note(`Clearing up what an earlier run left behind: ${leftovers.join(", ")}`);
    await restoreCluster(kept);
  });
}
