import type { Disruption } from "./disruption.js";
import { nameOf, onePod, replacementSeconds, untilReplaced } from "./pods.js";

/** `kubectl delete pod`, of one replica. */
export const deletePod: Disruption = {
  deadlineSeconds: replacementSeconds,
  victims: onePod,
  async inject(target, victims) {
    const { cluster, namespace } = target;
    for (const uid of victims) await cluster.api.core.deleteNamespacedPod({ namespace, name: nameOf(target, uid) });
  },
  settled: untilReplaced,
};
