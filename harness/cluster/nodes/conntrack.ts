import { runOnNode, type Cluster } from "../cluster.js";

// conntrack prints a line for each entry, and exits 1 if there was none.
const DELETE_STALE =
  'for state in SYN_SENT CLOSE; do conntrack --delete --proto tcp --state $state "$@" || [ $? = 1 ] || exit; done';

/**
 * conntrack keeps a connection's route for two minutes if it was never answered, and for 10 s if it was reset.
 * A later connection from the same source port takes that route too, and would fail a repeat that did no wrong.
 * This deletes such entries on the probes' nodes, for a Service's `address:port` and, if given, one pod's address.
 * It returns how many there were.
 */
export async function dropStaleRoutes(
  cluster: Cluster,
  nodes: string[],
  route: { service: string; pod?: string },
  signal: AbortSignal,
): Promise<number> {
  const filter = ["--orig-dst", route.service.replace(/:\d+$/, ""), ...(route.pod ? ["--reply-src", route.pod] : [])];
  const command = ["sh", "-c", DELETE_STALE, "sh", ...filter];
  let count = 0;
  for (const node of nodes) {
    const deleted = await runOnNode(cluster, node, command, { signal, timeoutMs: 60_000 });
    count += deleted.split("\n").filter(Boolean).length;
  }
  return count;
}
