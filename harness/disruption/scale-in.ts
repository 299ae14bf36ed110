import { STRATEGIC_MERGE } from "../cluster/api.js";
import { livePods } from "../observe/namespace.js";
import { APP } from "../workload/sample-app.js";
import type { Disruption, DisruptionTarget } from "./disruption.js";
import { nameOf, onePod, replacementSeconds, untilReplaced } from "./pods.js";

async function scale({ cluster, namespace }: DisruptionTarget, replicas: number): Promise<void> {
  await cluster.api.apps.patchNamespacedDeployment(
    { namespace, name: APP, body: { spec: { replicas } } },
    STRATEGIC_MERGE,
  );
}

/** `kubectl scale` to one replica fewer, as an autoscaler does. */
export const scaleIn: Disruption = {
  deadlineSeconds: replacementSeconds,
  victims: onePod,

  async inject(target, victims) {
    const { cluster, namespace, view } = target;
    // The victim's log must be followed beforehand, so the ReplicaSet is told which pod to pick.
    const body = { metadata: { annotations: { "controller.kubernetes.io/pod-deletion-cost": "-1000" } } };
    for (const uid of victims) {
      await cluster.api.core.patchNamespacedPod({ namespace, name: nameOf(target, uid), body }, STRATEGIC_MERGE);
    }
    await scale(target, livePods(view).length - victims.length);
  },

  settled: untilReplaced,
  restore: (target) => scale(target, target.trial.settings.replicas),
};
