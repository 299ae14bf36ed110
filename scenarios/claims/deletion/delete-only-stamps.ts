import { isAbout, known, seconds, type Claim } from "../kit.js";

const graceSeconds = 10;

export default {
  id: "delete-only-stamps",
  statement:
    "Deleting a pod only stamps it with a deadline. It stays Running, then ends as Succeeded or Failed, and then goes.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const pod = await lab.startPod("app", { graceSeconds, onSignal: "drain", lameDuckSeconds: 3 });
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const { phase, isGone, deadlineMs } = pod.stamp();
    const last = known(
      pod.states.find(({ gone }) => gone),
      "the pod going",
    );
    return {
      holds:
        !isGone &&
        phase === "Running" &&
        isAbout(deadlineMs, graceSeconds) &&
        ["Succeeded", "Failed"].includes(last.phase ?? ""),
      evidence:
        `With a grace period of ${graceSeconds} s, the delete set deletionTimestamp ${seconds(deadlineMs)} ahead and left the phase ${phase}. ` +
        `The object went at ${seconds(last.atMs - pod.zeroMs())}, in phase ${last.phase}.`,
    };
  },
} satisfies Claim;
