import type { V1Pod } from "@kubernetes/client-node";
import { waitFor } from "../basics/wait.js";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import { uidOf } from "../model/kubernetes/object-status.js";
import type { Recorder } from "../record/writer.js";
import type { NamespaceView } from "./namespace.js";
import { explainStuckPods } from "./stuck.js";

// A busy kubelet can take most of this to kill a pod and remove it.
const OVERDUE_SECONDS = 20;

/** Records once why each pod outlives its deadline. The returned function waits for the last entry and stops. */
export function observeOverdue(
  cluster: Cluster,
  view: NamespaceView,
  recorder: Recorder,
  signal: AbortSignal,
): () => Promise<unknown> {
  const { api } = cluster;
  const target = isKindCluster(cluster) ? { isOwnCluster: true } : { context: api.config.currentContext };
  // These times are by our own clock, since the cluster's may be far off.
  const dueAtMs = new Map<string, number>();
  let isEnded = false;

  function isOverdue(pod: V1Pod): boolean {
    const { deletionTimestamp, deletionGracePeriodSeconds = 0 } = pod.metadata ?? {};
    if (!deletionTimestamp) return false;
    const atMs = dueAtMs.get(uidOf(pod)) ?? performance.now() + (deletionGracePeriodSeconds + OVERDUE_SECONDS) * 1000;
    const isDue = atMs <= performance.now();
    dueAtMs.set(uidOf(pod), isDue ? Infinity : atMs);
    return isDue;
  }

  async function look(): Promise<boolean> {
    const pods = [...view.pods.values()].filter(isOverdue);
    for (const explanation of pods.length > 0 ? await explainStuckPods(api, pods, { ...target, signal }) : [])
      recorder.write("harness", { type: "overdue", explanation });
    return isEnded;
  }

  const looking = waitFor(look, { timeoutMs: Infinity, intervalMs: 250, signal });
  // The caller gets any failure from the returned function.
  looking.catch(() => undefined);
  return () => ((isEnded = true), looking);
}
