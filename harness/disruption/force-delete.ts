import { waitFor } from "../basics/wait.js";
import { haveExited } from "../observe/namespace.js";
import { unfinished, type Disruption } from "./disruption.js";
import { nameOf, onePod, replacementSeconds, untilReplaced } from "./pods.js";

/** `kubectl delete pod --force --grace-period=0`, of one replica. */
export const forceDelete: Disruption = {
  deadlineSeconds: (trial) => 2 * replacementSeconds(trial),
  victims: onePod,

  async inject(target, victims) {
    const { cluster, namespace } = target;
    for (const uid of victims) {
      await cluster.api.core.deleteNamespacedPod({ namespace, name: nameOf(target, uid), gracePeriodSeconds: 0 });
    }
  },

  // The Pod object is removed at once, but its process keeps running.
  async settled(target, victims) {
    const { trial, view, signal } = target;
    if (await waitFor(() => haveExited(view, victims), { timeoutMs: replacementSeconds(trial) * 1000, signal })) {
      return untilReplaced(target, victims);
    }
    return unfinished("The node's runtime never reported that the deleted pod had exited.");
  },
};
