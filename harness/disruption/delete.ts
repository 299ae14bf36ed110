import type { Disruption } from "./disruption.js";
import { nameOf, onePod, replacementSeconds, untilReplaced } from "./pods.js";

/** `kubectl delete pod`, of one replica. */
export const deletePod: Disruption = {
  deadlineSeconds: replacementSeconds,
  victims: onePod,
  async inject(target, victims) {
    const { cluster, namespace } = target;
    for (const uid of victims) {
      // With the UID, the call is safe to repeat after an outage: it spares a StatefulSet's next pod of that name.
      const body = { preconditions: { uid } };
      await cluster.api.core.deleteNamespacedPod({ namespace, name: nameOf(target, uid), body });
    }
  },
  settled: untilReplaced,
};
