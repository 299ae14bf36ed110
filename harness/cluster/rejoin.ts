import type { V1Pod } from "@kubernetes/client-node";
import { EnvironmentError } from "../errors.js";
import { waitFor } from "../wait.js";
import { ignoreMissing } from "./api.js";
import type { Cluster } from "./cluster.js";
import { hasEnded, isReady, readyConditionOf } from "./status.js";

const REJOIN_TIMEOUT_SECONDS = 240;
const TAINTS_OF_ABSENCE = /^node\.kubernetes\.io\/(not-ready|unreachable)$/;
// What the kubelet gives the pods that a node shutdown stopped or turned away.
const SHUTDOWN_REASONS = ["Terminated", "NodeShutdown"];

/** Returns when a node that was started again is Ready, takes pods and has its routes. */
export async function waitUntilRejoined(
  cluster: Cluster,
  node: string,
  startedAt: Date,
  signal: AbortSignal,
): Promise<void> {
  const { core } = cluster.api;
  // Kubernetes keeps whole seconds. What it says from before the start may well be "Ready".
  const isNew = (time: Date | undefined): boolean => time !== undefined && time.getTime() > startedAt.getTime() - 1000;
  const podsOnNode = async (): Promise<V1Pod[]> =>
    (await core.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${node}` })).items;

  async function isBack(): Promise<boolean> {
    const object = await core.readNode({ name: node });
    const isTainted = object.spec?.taints?.some(({ key }) => TAINTS_OF_ABSENCE.test(key));
    return isReady(object) && isNew(readyConditionOf(object)?.lastHeartbeatTime) && !isTainted;
  }

  async function runsItsDaemons(): Promise<boolean> {
    const daemons = (await podsOnNode()).filter(
      (pod) => pod.metadata?.namespace === "kube-system" && pod.metadata.ownerReferences?.[0]?.kind === "DaemonSet",
    );
    const hasRestarted = (pod: V1Pod): boolean =>
      pod.status?.containerStatuses?.every(({ state }) => isNew(state?.running?.startedAt)) ?? false;
    return daemons.every((pod) => isReady(pod) && hasRestarted(pod));
  }

  async function until(what: string, test: () => Promise<boolean>): Promise<void> {
    if (await waitFor(test, { timeoutMs: REJOIN_TIMEOUT_SECONDS * 1000, intervalMs: 500, signal })) return;
    throw new EnvironmentError(
      `${REJOIN_TIMEOUT_SECONDS} s after it was started again, the node ${node} ${what}. ` +
        "Run `drainlab cleanup` to try again, or `drainlab cluster down`.",
    );
  }

  await until("is not Ready", isBack);
  await cluster.image.reconnectNodes(cluster, signal);
  await until("does not run its DaemonSets", runsItsDaemons);

  // Their controllers have replaced them, and nothing else would remove them. A bare pod's object is all that is left of it.
  for (const pod of await podsOnNode()) {
    const { namespace = "", name = "", ownerReferences } = pod.metadata ?? {};
    if (hasEnded(pod) && ownerReferences && SHUTDOWN_REASONS.includes(pod.status?.reason ?? "")) {
      await core.deleteNamespacedPod({ namespace, name }).catch(ignoreMissing);
    }
  }
}
