import type { V1Pod } from "@kubernetes/client-node";
import { waitFor } from "../../basics/wait.js";
import { listOurNamespaces } from "../../cluster/namespaces.js";
import { hasJustReturned } from "../../kube/outage.js";
import { isDrainable } from "../../model/kubernetes/object-status.js";
import type { Settlement } from "../../record/entries.js";
import type { Disruption, DisruptionTarget, VictimNode } from "../disruption.js";
import { areReplaced, podsOnVictimNode, replacementSeconds, untilReplaced } from "../pods.js";
import { cordon } from "../undo/scheduling.js";
import { evict } from "./eviction.js";

const RETRY_EVERY_MS = 1000;
// This is ample for a budget's status to catch up. It counts tries, because seconds also pass during an outage.
const HOPELESS_AFTER_TRIES = 15;
const OTHER_PODS_TIMEOUT_MS = 60_000;

/** Cordons and evicts as `kubectl drain` does. Each trial evicts its own pods, so a budget blocks only that trial. */
export const drain: Disruption = {
  deadlineSeconds: (trial) => 2 * replacementSeconds(trial),
  victims: podsOnVictimNode,
  node: {
    async inject(node) {
      node.record("cordon");
      await cordon(node.cluster, node.name);
    },
    settled: evictOtherPods,
  },
  settled: async (target, victims) => (await evictVictims(target, victims)) ?? untilReplaced(target, victims),
};

/** Returns a settlement only if they could not all be evicted. */
async function evictVictims(target: DisruptionTarget, victims: string[]): Promise<Settlement | undefined> {
  const { cluster, trial, namespace, view, signal } = target;
  const refusals = new Map(victims.map((uid) => [uid, ""]));
  let hopelessTries = 0;

  async function tryAgain(): Promise<boolean> {
    for (const uid of refusals.keys()) {
      const pod = view.pods.get(uid);
      const refusal = pod && (await evict(cluster.api, pod));
      if (refusal) refusals.set(uid, refusal);
      else refusals.delete(uid);
    }
    // A budget that refuses while every replica is ready will never do anything else.
    // Its controller needs a while to come back after the API server has.
    hopelessTries = areReplaced(target, []) && !hasJustReturned(cluster.api.outages) ? hopelessTries + 1 : 0;
    return refusals.size === 0 || hopelessTries > HOPELESS_AFTER_TRIES;
  }

  await waitFor(tryAgain, { timeoutMs: replacementSeconds(trial) * 1000, intervalMs: RETRY_EVERY_MS, signal });
  const [detail] = refusals.values();
  if (detail === undefined) return undefined;
  const { items } = await cluster.api.policy.listNamespacedPodDisruptionBudget({ namespace });
  const budgets = items.filter(({ status }) => status?.expectedPods).map(({ metadata }) => metadata?.name ?? "");
  return { outcome: "blocked", budgets, detail };
}

/** Evicts pods such as CoreDNS. No trial is judged by them, so those that will not go are left. */
async function evictOtherPods({ cluster, name, signal }: VictimNode): Promise<void> {
  const { api } = cluster;
  const ours = await listOurNamespaces(cluster);
  const isOther = (pod: V1Pod): boolean => isDrainable(pod) && !ours.includes(pod.metadata?.namespace ?? "");
  async function areGone(): Promise<boolean> {
    const { items } = await api.core.listPodForAllNamespaces({ fieldSelector: `spec.nodeName=${name}` });
    const left = items.filter(isOther);
    for (const pod of left) if (!pod.metadata?.deletionTimestamp) await evict(api, pod);
    return left.length === 0;
  }
  await waitFor(areGone, { timeoutMs: OTHER_PODS_TIMEOUT_MS, intervalMs: 2 * RETRY_EVERY_MS, signal });
}
