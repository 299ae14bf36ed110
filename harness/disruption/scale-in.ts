import { STRATEGIC_MERGE } from "../kube/api.js";
import { scale } from "../kube/controller.js";
import type { ControllerRef } from "../model/kubernetes/objects.js";
import { livePods } from "../observe/namespace.js";
import type { Disruption, DisruptionTarget } from "./disruption.js";
import { nameOf, onePod, replacementSeconds, untilReplaced } from "./pods.js";

const scaleTo = ({ cluster, namespace, controller }: DisruptionTarget, replicas: number): Promise<void> =>
  scale(cluster.api, namespace, controller as ControllerRef, replicas);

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
    await scaleTo(target, livePods(view).length - victims.length);
  },

  settled: untilReplaced,
  restore: (target) => scaleTo(target, target.trial.settings.replicas),
};
