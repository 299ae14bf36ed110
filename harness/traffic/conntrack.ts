import { runOnNode, type Cluster } from "../cluster/cluster.js";

/**
 * conntrack keeps the route of a connection that was never answered for two minutes, and of one that was reset for 10 s.
 * A later connection from the same source port takes that route too, and would fail a repeat that did no wrong.
 * Deletes such entries for one Service's `address:port` on the probe's node, and returns how many there were.
 */
export async function dropStaleRoutes(cluster: Cluster, service: string, signal: AbortSignal): Promise<number> {
  const node = cluster.nodes.find(({ isWorker }) => !isWorker)?.name ?? "";
  // conntrack prints a line for each entry, and exits 1 if there was none.
  const script =
    'for state in SYN_SENT CLOSE; do conntrack --delete --proto tcp --state $state --orig-dst "${1%:*}" || [ $? = 1 ] || exit; done';
  const deleted = await runOnNode(cluster, node, ["sh", "-c", script, "sh", service], { signal, timeoutMs: 60_000 });
  return deleted.split("\n").filter(Boolean).length;
}
