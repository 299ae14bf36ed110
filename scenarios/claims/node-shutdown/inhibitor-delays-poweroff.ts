import { exitInWords, seconds, signalInWords, windowsOf, type Claim } from "../kit.js";

const drainSeconds = 6;

export default {
  id: "inhibitor-delays-poweroff",
  statement: "Through its inhibitor lock with logind, the kubelet keeps a node on until its pods have stopped.",
  expected: true,
  needs: "node",
  shares: "poweroff",

  async steps(lab) {
    await lab.startPod("app", { onSignal: "drain", lameDuckSeconds: drainSeconds });
    await lab.node.powerOff();
    await lab.node.untilOff();
  },

  check(seen) {
    const { ordinary, critical } = windowsOf(seen);
    const pod = seen.pod("app");
    const offMs = seen.node.actedAtMs("off") - pod.zeroMs();
    const off = `The node was off ${seconds(offMs)} after \`systemctl poweroff\`, of a budget of ${ordinary + critical} s.`;
    if (offMs < drainSeconds * 1000) return { holds: false, evidence: `${off} A pod on it needed ${drainSeconds} s.` };
    return {
      holds: pod.exit().code === 0 && pod.exit().ms < offMs,
      evidence: `${off} A pod that takes ${drainSeconds} s to drain ${signalInWords(pod)} and ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
