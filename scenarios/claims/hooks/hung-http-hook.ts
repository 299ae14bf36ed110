import { exitInWords, isWellBefore, provided, signalInWords, STUBBORN, type Claim } from "../kit.js";

const graceSeconds = 8;

export default {
  id: "hung-http-hook",
  statement: "An httpGet hook that gets no answer uses up the whole grace period.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const preStop = { httpGet: { path: "/work?ms=600000" } };
    const pod = await lab.startPod("app", { ...STUBBORN, graceSeconds, preStop });
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    provided(pod.hadRequest, "The hook's request never got to the server.");
    return {
      holds: !isWellBefore(pod.signalMs() ?? pod.exit().ms, graceSeconds * 1000),
      evidence: `With a grace period of ${graceSeconds} s and the hook's request unanswered, the server ${signalInWords(pod)} and ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
