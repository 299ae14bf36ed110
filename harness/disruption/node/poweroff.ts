import { EnvironmentError } from "../../basics/errors.js";
import { asKindCluster } from "../../cluster/cluster.js";
import { holdsInhibitor, shutdownBudgetOf } from "../../cluster/nodes/graceful-shutdown.js";
import type { Disruption, VictimNode } from "../disruption.js";
import { podsOnVictimNode } from "../pods.js";
import { beginShutdown, letNodeStayOff, waitUntilOff } from "../undo/power.js";
import { RECOVERY_SECONDS, removeVictims, untilRoutedAround, WITHDRAWAL_SECONDS } from "./node-off.js";

// After the kubelet's budget, systemd gives the remaining processes 90 s.
const BEYOND_BUDGET_SECONDS = 120;

/** Without the inhibitor lock the node would go off at once, so the trial would not test a graceful shutdown. */
export async function whyNotGraceful({ cluster, name, signal }: VictimNode): Promise<string | undefined> {
  if (await holdsInhibitor(cluster, name, signal)) return undefined;
  return (
    `The kubelet on ${name} holds no inhibitor lock, so the node cannot shut down gracefully. ` +
    "It takes one as it starts, if shutdownGracePeriod is above 0 (`cluster.shutdownGrace`) and D-Bus and systemd-logind run: " +
    `check with \`drainlab cluster exec -- ${asKindCluster(cluster).state.engine.kind === "podman" ? "podman" : "docker"} exec ${name} systemd-inhibit --list\`, and restart the kubelet.`
  );
}

/** Returns once the shutdown has begun, with a promise of its end. */
export async function shutDown(node: VictimNode): Promise<{ off: Promise<void> }> {
  const { cluster, name, signal } = node;
  const seconds = (await shutdownBudgetOf(cluster, name, signal)).shutdownGraceSeconds + BEYOND_BUDGET_SECONDS;
  await letNodeStayOff(cluster, name);
  node.record("poweroff");
  await beginShutdown(cluster, name);
  const off = waitUntilOff(cluster, name, seconds, signal).then((isOff) => {
    if (!isOff) throw new EnvironmentError(`The node ${name} was still on ${seconds} s after \`systemctl poweroff\`.`);
    node.record("off");
  });
  return { off };
}

/** A graceful node shutdown: logind waits for the kubelet, which stops ordinary pods and then critical ones. */
export const poweroff: Disruption = {
  deadlineSeconds: ({ settings }) =>
    settings.graceSeconds + BEYOND_BUDGET_SECONDS + WITHDRAWAL_SECONDS + 2 * RECOVERY_SECONDS,
  victims: podsOnVictimNode,
  node: { prepare: whyNotGraceful, inject: async (node) => (await shutDown(node)).off },
  settled: untilRoutedAround,
  restore: removeVictims,
};
