import { known, provided, seconds, type Claim } from "../kit.js";

const graceSeconds = 5;

export default {
  id: "stuck-on-node",
  statement:
    "A deleted pod on a dead node stays until the node comes back, is deleted, or is tainted `out-of-service`.",
  expected: true,
  needs: "node",

  // A dead node can test only one of the three ways out. This claim tests the taint.
  async steps(lab) {
    const pod = await lab.startPod("app", { graceSeconds });
    await lab.node.cutPower();
    await lab.delete(pod);
    await lab.node.untilUnknown();
    // The garbage collector for pods looks every 20 s.
    await lab.watchFor(25);
    await lab.node.putOutOfService();
    await lab.until("the pod to go", () => !lab.current(pod), 90);
  },

  check(seen) {
    const pod = seen.pod("app");
    provided(seen.node.actedAtMs("off") <= pod.zeroMs(), "The node was still on when the pod was deleted.");
    const taintedMs = seen.node.actedAtMs("out-of-service") - pod.zeroMs();
    const goneMs = known(pod.goneMs() ?? undefined, "the pod going");
    if (goneMs < taintedMs)
      return {
        holds: false,
        evidence: `The pod went ${seconds(goneMs)} after its deletion, with the node still dead and not tainted.`,
      };
    return {
      holds: true,
      evidence:
        `With a grace period of ${graceSeconds} s, the pod was still there ${seconds(taintedMs)} after its deletion. ` +
        `It went ${seconds(goneMs - taintedMs)} after the node was tainted out-of-service.`,
    };
  },
} satisfies Claim;
