import type { V1Pod } from "@kubernetes/client-node";
import { EnvironmentError } from "../basics/errors.js";
import { waitFor } from "../basics/wait.js";
import type { KindCluster } from "../cluster/cluster.js";
import { ignoreMissing } from "../kube/api.js";
import { hasEnded, isReady } from "../model/kubernetes/object-status.js";

const namespace = "kube-system";
const READY_TIMEOUT_SECONDS = 240;

export async function waitUntilReady(cluster: KindCluster, signal: AbortSignal): Promise<void> {
  let waitingFor: string[] = [];
  const isUp = async (): Promise<boolean> => (waitingFor = await notReady(cluster)).length === 0;
  if (await waitFor(isUp, { timeoutMs: READY_TIMEOUT_SECONDS * 1000, intervalMs: 200, signal })) return;
  throw new EnvironmentError(
    `After ${READY_TIMEOUT_SECONDS} s, the cluster is still waiting for ${waitingFor.join(", ")}.`,
  );
}

/** kubeadm has seen these answer. The kubelet first asks them after 10 to 20 s, which matters only after a restart. */
const isNewControlPlanePod = ({ metadata, status }: V1Pod): boolean =>
  metadata?.labels?.tier === "control-plane" &&
  !status?.containerStatuses?.some(({ restartCount }) => restartCount > 0);

async function notReady({ api, nodes }: KindCluster): Promise<string[]> {
  const proxy = await api.apps.readNamespacedDaemonSet({ namespace, name: "kube-proxy" }).catch(ignoreMissing);
  const isProxyCurrent =
    !proxy ||
    (proxy.status?.observedGeneration === proxy.metadata?.generation &&
      proxy.status?.updatedNumberScheduled === nodes.length);
  const unready = [
    ...(await api.core.listNode()).items.filter((node) => !isReady(node)),
    ...(await api.core.listNamespacedPod({ namespace })).items.filter(
      (pod) => !isReady(pod) && !hasEnded(pod) && !isNewControlPlanePod(pod),
    ),
  ];
  return [...(isProxyCurrent ? [] : ["kube-proxy"]), ...unready.map((object) => object.metadata?.name ?? "")];
}
