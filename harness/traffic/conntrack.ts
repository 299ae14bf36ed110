import { runOnNode, type Cluster } from "../cluster/cluster.js";

/**
 * A connection that was never answered leaves its route in conntrack for two minutes, and a later one that happens on the
 * same source port takes that route too. Left from a warm-up or an earlier repeat, it would fail a trial that did no wrong.
 * Deletes such entries on the probe's node, and returns how many there were.
 */
export async function dropUnansweredRoutes(cluster: Cluster, signal: AbortSignal): Promise<number> {
  const node = cluster.nodes.find(({ isWorker }) => !isWorker)?.name ?? "";
  // conntrack prints a line for each entry, and exits 1 if there was none.
  const script = "conntrack --delete --proto tcp --state SYN_SENT || [ $? = 1 ]";
  const deleted = await runOnNode(cluster, node, ["sh", "-c", script], { signal, timeoutMs: 60_000 });
  return deleted.split("\n").filter(Boolean).length;
}
