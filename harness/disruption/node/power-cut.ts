import { waitFor } from "../../basics/wait.js";
import { readyConditionOf } from "../../model/kubernetes/object-status.js";
import type { Disruption, VictimNode } from "../disruption.js";
import { podsOnVictimNode } from "../pods.js";
import { cutPower, letNodeStayOff } from "../undo/power.js";
import { markOutOfService } from "../undo/scheduling.js";
import { RECOVERY_SECONDS, removeVictims, untilRoutedAround, WITHDRAWAL_SECONDS } from "./node-off.js";

export async function cutNodePower(node: VictimNode): Promise<void> {
  await letNodeStayOff(node.cluster, node.name);
  node.record("power-cut");
  await cutPower(node.cluster, node.name);
  node.record("off");
}

export async function putOutOfService(node: VictimNode): Promise<void> {
  node.record("out-of-service");
  await markOutOfService(node.cluster, node.name);
}

/** The node dies with no warning. */
export const powerCut: Disruption = {
  deadlineSeconds: () => WITHDRAWAL_SECONDS + 3 * RECOVERY_SECONDS,
  victims: podsOnVictimNode,
  node: {
    async inject(node, trials) {
      await cutNodePower(node);
      const isUnknown = (): boolean => readyConditionOf(node.object())?.status === "Unknown";
      const wasNoticed = await waitFor(isUnknown, { timeoutMs: RECOVERY_SECONDS * 1000, signal: node.signal });
      // Nobody who watches the cluster could know of the failure any sooner, so the taint is not set before.
      if (wasNoticed && trials.some(({ outOfService }) => outOfService)) await putOutOfService(node);
    },
  },
  settled: untilRoutedAround,
  restore: removeVictims,
};
