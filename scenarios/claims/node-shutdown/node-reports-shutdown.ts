import { known, seconds, STUBBORN, windowsOf, type Claim } from "../kit.js";

export default {
  id: "node-reports-shutdown",
  statement:
    'A node that is powering off turns NotReady with "node is shutting down", and turns away even a pod that tolerates every taint.',
  expected: true,
  needs: "node",
  shares: "poweroff",

  async steps(lab) {
    // This pod keeps the node on until the kubelet has been offered the new pod.
    await lab.startPod("slow", STUBBORN);
    await lab.node.powerOff();
    await lab.watchFor(3);
    await lab.createPod("tolerant", { spec: { tolerations: [{ operator: "Exists" }] } });
    await lab.node.untilOff();
  },

  check(seen) {
    windowsOf(seen);
    const [beganAtMs, offAtMs] = [seen.node.actedAtMs("poweroff"), seen.node.actedAtMs("off")];
    const notReady = seen.node
      .states()
      .find(({ status, atMs }) => status === "False" && atMs >= beganAtMs && atMs <= offAtMs);
    if (!notReady) return { holds: false, evidence: "The node went off without having turned NotReady." };
    const { states } = seen.pod("tolerant");
    const admission = known(
      states.find(({ phase }) => phase !== "Pending"),
      "what the kubelet did with the new pod",
    );
    return {
      holds:
        /node is shutting down/.test(notReady.message ?? "") &&
        admission.phase === "Failed" &&
        admission.reason === "NodeShutdown",
      evidence:
        `The node turned NotReady after ${seconds(notReady.atMs - beganAtMs)}, with "${notReady.message}". ` +
        `A new pod that tolerates every taint went to phase ${admission.phase}${admission.message ? `: "${admission.message}"` : "."}`,
    };
  },
} satisfies Claim;
