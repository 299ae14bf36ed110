import type { V1Pod } from "@kubernetes/client-node";
import { allEnded, waitFor } from "../../basics/wait.js";
import { workersOf } from "../../cluster/cluster.js";
import type { VictimNode } from "../../disruption/disruption.js";
import { discardPod } from "../../disruption/pods.js";
import { cordon, uncordon } from "../../disruption/undo/scheduling.js";
import { uidOf } from "../../model/kubernetes/object-status.js";
import { livePods, livePodsOn } from "../../observe/namespace.js";
import type { Subject } from "../round/subject.js";

const SCHEDULING_TIMEOUT_MS = 20_000;
const ATTEMPTS = 2;

export const isPlaced = ({ view }: Subject, node: string): boolean => livePodsOn(view, node).length === 1;

/**
 * Puts one pod of each workload on the victim node, and its other pods elsewhere. It deletes a misplaced pod while
 * the nodes that it must not return to are cordoned. That leaves the pod's spec as the user wrote it.
 */
export async function placePods(workloads: Subject[], node: VictimNode): Promise<void> {
  const { cluster, name, signal } = node;

  function untilScheduled({ view, settings }: Subject, without: V1Pod[] = []): Promise<boolean | undefined> {
    const isBound = (pod: V1Pod): boolean => Boolean(pod.spec?.nodeName) && !without.map(uidOf).includes(uidOf(pod));
    const areAllBound = (): boolean => livePods(view).filter(isBound).length >= settings.replicas;
    return waitFor(areAllBound, { timeoutMs: SCHEDULING_TIMEOUT_MS, signal });
  }

  async function move(awayFrom: string[], misplacedOf: (workload: Subject) => V1Pod[]): Promise<void> {
    const moves = workloads
      .map((workload) => ({ workload, pods: misplacedOf(workload) }))
      .filter(({ pods }) => pods.length > 0);
    if (moves.length === 0) return;
    for (const closed of awayFrom) await cordon(cluster, closed);
    await allEnded(
      moves.map(async ({ workload, pods }) => {
        for (const pod of pods) await discardPod(cluster.api, workload.namespace, pod.metadata?.name ?? "");
        await untilScheduled(workload, pods);
      }),
    );
    for (const closed of awayFrom) await uncordon(cluster, closed);
  }

  const otherWorkers = workersOf(cluster).filter((worker) => worker !== name);
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    await allEnded(workloads.map((workload) => untilScheduled(workload)));
    await move([name], ({ view }) => livePodsOn(view, name).slice(1));
    await move(otherWorkers, ({ view }) => (livePodsOn(view, name).length > 0 ? [] : livePods(view).slice(0, 1)));
    if (workloads.every((workload) => isPlaced(workload, name))) return;
  }
}
