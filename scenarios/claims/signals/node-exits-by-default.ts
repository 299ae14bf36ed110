import { exitInWords, wasKilled, type Claim } from "../kit.js";

const graceSeconds = 6;

export default {
  id: "node-exits-by-default",
  statement: "A Node.js program that has no handler for SIGTERM exits when it gets one.",
  expected: false,
  needs: "namespace",

  async steps(lab) {
    const pods = await Promise.all([
      lab.startPod("pid1", { pid1: "node", onSignal: "none", graceSeconds }),
      lab.startPod("under-init", { pid1: "init", onSignal: "none", graceSeconds }),
    ]);
    for (const pod of pods) await lab.delete(pod);
    await lab.untilGone(...pods);
  },

  check(seen) {
    const [pid1, underInit] = [seen.pod("pid1"), seen.pod("under-init")];
    return {
      holds: !wasKilled(pid1) && !wasKilled(underInit),
      evidence: `With a grace period of ${graceSeconds} s, Node as PID 1 ${exitInWords(pid1)}. Under an init it ${exitInWords(underInit)}.`,
    };
  },
} satisfies Claim;
