import { EnvironmentError } from "../errors.js";
import { waitFor } from "../wait.js";
import { STRATEGIC_MERGE } from "./api.js";
import { runOnNode, type Cluster } from "./cluster.js";
import type { Context } from "./context.js";
import { isReady } from "./status.js";

const namespace = "kube-system";
const READY_TIMEOUT_SECONDS = 240;

/** kube-proxy asks for no CPU, so on a busy machine it would be the first to starve, and its delay is the route lag. */
export async function reserveCpuForKubeProxy({ api }: Cluster): Promise<void> {
  const containers = [{ name: "kube-proxy", resources: { requests: { cpu: "300m" } } }];
  const updateStrategy = { rollingUpdate: { maxUnavailable: "100%" } };
  const body = { spec: { updateStrategy, template: { spec: { containers } } } };
  await api.apps.patchNamespacedDaemonSet({ namespace, name: "kube-proxy", body }, STRATEGIC_MERGE);
}

export async function waitUntilReady(cluster: Cluster, signal: AbortSignal): Promise<void> {
  let waitingFor: string[] = [];
  const isUp = async (): Promise<boolean> => (waitingFor = await notReady(cluster)).length === 0;
  if (await waitFor(isUp, { timeoutMs: READY_TIMEOUT_SECONDS * 1000, intervalMs: 500, signal })) return;
  throw new EnvironmentError(
    `After ${READY_TIMEOUT_SECONDS} s, the cluster is still waiting for ${waitingFor.join(", ")}. See \`drainlab doctor\`.`,
  );
}

async function notReady({ api, nodes }: Cluster): Promise<string[]> {
  const { metadata, status } = await api.apps.readNamespacedDaemonSet({ namespace, name: "kube-proxy" });
  const isProxyCurrent =
    status?.observedGeneration === metadata?.generation && status?.updatedNumberScheduled === nodes.length;
  const unready = [
    ...(await api.core.listNode()).items.filter((node) => !isReady(node)),
    ...(await api.core.listNamespacedPod({ namespace })).items.filter((pod) => !isReady(pod)),
  ];
  return [...(isProxyCurrent ? [] : ["kube-proxy"]), ...unready.map((object) => object.metadata?.name ?? "")];
}

/** A kubelet that failed to take its inhibitor lock only logs that, and runs on. */
export async function checkGracefulShutdown(cluster: Cluster, context: Context): Promise<void> {
  for (const node of cluster.nodes.filter(({ isWorker }) => isWorker)) {
    const command = ["systemd-inhibit", "--list", "--no-pager"];
    const locks = await runOnNode(cluster, node.name, command, { signal: context.signal }).catch(() => "");
    context.signal.throwIfAborted();
    if (!locks.includes("kubelet")) {
      context.note(
        `Warning: the kubelet on ${node.name} holds no inhibitor lock, so that node cannot shut down gracefully`,
      );
    }
  }
}
