import { requestJson } from "../../kube/raw-api.js";
import type { ClusterSpec } from "../../model/cluster-spec.js";
import { runOnNode, workersOf, type Cluster } from "../cluster.js";
import type { Context } from "../host/context.js";

export type ShutdownBudget = Required<Pick<ClusterSpec, "shutdownGraceSeconds" | "shutdownGraceCriticalSeconds">>;

const UNIT_SECONDS: Record<string, number> = { h: 3600, m: 60, s: 1, ms: 0.001 };

/** Parses a Go duration such as `1m30s`. */
function secondsOf(duration = ""): number {
  const parts = [...duration.matchAll(/([\d.]+)(ms|[hms])/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (UNIT_SECONDS[unit] ?? 0), 0);
}

/** Asks the node's kubelet for its budget, since a user's kind configuration may have changed it. */
export async function shutdownBudgetOf({ api }: Cluster, node: string, signal: AbortSignal): Promise<ShutdownBudget> {
  const path = `/api/v1/nodes/${node}/proxy/configz`;
  const { kubeletconfig } = await requestJson<{ kubeletconfig: Record<string, string> }>(api, path, { signal });
  return {
    shutdownGraceSeconds: secondsOf(kubeletconfig.shutdownGracePeriod),
    shutdownGraceCriticalSeconds: secondsOf(kubeletconfig.shutdownGracePeriodCriticalPods),
  };
}

/** A kubelet that failed to take its inhibitor lock only logs that, and runs on. */
export async function holdsInhibitor(cluster: Cluster, node: string, signal: AbortSignal): Promise<boolean> {
  const command = ["systemd-inhibit", "--list", "--no-pager"];
  const locks = await runOnNode(cluster, node, command, { signal, timeoutMs: 60_000 }).catch(() => "");
  signal.throwIfAborted();
  return locks.includes("kubelet");
}

export async function checkGracefulShutdown(cluster: Cluster, context: Context): Promise<void> {
  for (const node of workersOf(cluster)) {
    if (await holdsInhibitor(cluster, node, context.signal)) continue;
    context.note(`Warning: the kubelet on ${node} holds no inhibitor lock, so that node cannot shut down gracefully`);
  }
}
