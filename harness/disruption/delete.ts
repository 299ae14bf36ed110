import type { Disruption } from "./disruption.js";
import { nameOf, onePod, replacementSeconds, untilReplaced } from "./pods.js";

/** `kubectl delete pod`, of one replica. */
export const deletePod: Disruption = {
  deadlineSeconds: replacementSeconds,
  victims: onePod,
  async inject(target, victims) {
    const { cluster, namespace } = target;
    // With the uid it can be sent again after an outage, and spares a StatefulSet's next pod of that name.
    for (const uid of victims)
      await cluster.api.core.deleteNamespacedPod({
        namespace,
        name: nameOf(target, uid),
        body: { preconditions: { uid } },
      });
  },
  settled: untilReplaced,
};
