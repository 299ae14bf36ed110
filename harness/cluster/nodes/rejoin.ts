import type { V1Pod } from "@kubernetes/client-node";
import { EnvironmentError } from "../../basics/errors.js";
import { waitFor } from "../../basics/wait.js";
import { ignoreMissing } from "../../kube/api.js";
import { hasEnded, isReady, readyConditionOf } from "../../model/kubernetes/object-status.js";
import { asKindCluster, type Cluster } from "../cluster.js";
import { withCanary } from "./canary.js";

const REJOIN_TIMEOUT_SECONDS = 240;
const NOT_READY_TAINTS = /^node\.kubernetes\.io\/(not-ready|unreachable)$/;
// The kubelet gives these reasons to the pods that a node shutdown stopped or refused.
const SHUTDOWN_REASONS = ["Terminated", "NodeShutdown"];
const SYSTEM = "kube-system";

// A pod with no owner would not be replaced, so its object is kept.
const isLeftByShutdown = (pod: V1Pod): boolean =>
  hasEnded(pod) && pod.metadata?.ownerReferences !== undefined && SHUTDOWN_REASONS.includes(pod.status?.reason ?? "");

/** Returns when a node that was started again is Ready, and traffic reaches a pod on it. */
export async function waitUntilRejoined(
  cluster: Cluster,
  node: string,
  startedAt: Date,
  signal: AbortSignal,
): Promise<void> {
  const { core, apps } = cluster.api;
  // A status from before the start may still say "Ready". Kubernetes rounds its times down to whole seconds.
  const isNew = (time: Date | undefined): boolean => time !== undefined && time.getTime() > startedAt.getTime() - 1000;

  async function isBack(): Promise<boolean> {
    const object = await core.readNode({ name: node });
    const isTainted = object.spec?.taints?.some(({ key }) => NOT_READY_TAINTS.test(key));
    return isReady(object) && isNew(readyConditionOf(object)?.lastHeartbeatTime) && !isTainted;
  }

  async function runsItsDaemons(): Promise<boolean> {
    const { items: pods } = await core.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${node}` });
    // Nothing else removes a Deployment's stopped pods, and a DaemonSet replaces its own only after a growing delay.
    for (const { metadata } of pods.filter(isLeftByShutdown)) {
      const { namespace = "", name = "" } = metadata ?? {};
      await core.deleteNamespacedPod({ namespace, name }).catch(ignoreMissing);
    }
    const daemons = pods.filter(
      (pod) => pod.metadata?.namespace === SYSTEM && pod.metadata.ownerReferences?.[0]?.kind === "DaemonSet",
    );
    const hasRestarted = (pod: V1Pod): boolean =>
      pod.status?.containerStatuses?.every(({ state }) => isNew(state?.running?.startedAt)) ?? false;
    const { items } = await apps.listNamespacedDaemonSet({ namespace: SYSTEM });
    return (
      daemons.every((pod) => isReady(pod) && hasRestarted(pod)) &&
      items.every(({ status }) => status && status.currentNumberScheduled >= status.desiredNumberScheduled)
    );
  }

  async function until(what: string, test: () => Promise<boolean>): Promise<void> {
    if (await waitFor(test, { timeoutMs: REJOIN_TIMEOUT_SECONDS * 1000, intervalMs: 200, signal })) return;
    throw new EnvironmentError(
      `${REJOIN_TIMEOUT_SECONDS} s after it was started again, the node ${node} ${what}. ` +
        "Run `drainlab cleanup` to try again, or `drainlab cluster down`.",
    );
  }

  await until("is not Ready", isBack);
  const own = asKindCluster(cluster);
  await own.image.reconnectNodes?.(own, signal);
  await until("does not run its DaemonSets", runsItsDaemons);
  // A pod network can restore its routes seconds after its pods are ready.
  await withCanary(cluster, node, signal, (isReached) => until("gets no traffic from the other nodes", isReached));
}
