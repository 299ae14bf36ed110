import { exitInWords, known, seconds, type Claim } from "../kit.js";

export default {
  id: "stuck-on-grace",
  statement:
    "A Terminating pod whose `deletionTimestamp` has not yet come is not stuck: it is still at work, and goes by itself.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const pod = await lab.startPod("app", { graceSeconds: 40, onSignal: "drain", lameDuckSeconds: 12 });
    await lab.delete(pod);
    await lab.watchFor(6);
    await lab.send(pod, { seconds: 0 });
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const { deadlineMs } = pod.stamp();
    const { error, endMs } = pod.request();
    const goneMs = known(pod.goneMs() ?? undefined, "the pod going");
    return {
      holds: error === undefined && pod.exit().code === 0 && goneMs < deadlineMs,
      evidence:
        `With its deletionTimestamp ${seconds(deadlineMs)} ahead, the pod ${error ? "failed" : "answered"} a request at ${seconds(endMs)} ` +
        `and ${exitInWords(pod)}. Its object went at ${seconds(goneMs)}.`,
    };
  },
} satisfies Claim;
