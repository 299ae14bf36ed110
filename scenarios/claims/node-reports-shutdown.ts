import { known, seconds, STUBBORN, windowsOf, type Claim } from "../../harness/claims/kit.js";

export default {
  id: "node-reports-shutdown",
  statement:
    'A node that is powering off turns NotReady with "node is shutting down", and turns away even a pod that tolerates every taint.',
  expected: true,
  needs: "node",
  shares: "poweroff",

  async steps(lab) {
    // It keeps the node on for long enough to be asked.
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
    const fate = known(
      states.find(({ phase }) => phase !== "Pending"),
      "what the kubelet did with the new pod",
    );
    return {
      holds:
        /node is shutting down/.test(notReady.message ?? "") &&
        fate.phase === "Failed" &&
        fate.reason === "NodeShutdown",
      evidence:
        `The node turned NotReady after ${seconds(notReady.atMs - beganAtMs)}, with "${notReady.message}". ` +
        `A new pod that tolerates every taint went to phase ${fate.phase}${fate.message ? `: "${fate.message}"` : "."}`,
    };
  },
} satisfies Claim;
