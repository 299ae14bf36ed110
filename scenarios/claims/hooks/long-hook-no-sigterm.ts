import { exitInWords, isWellBefore, provided, signalInWords, STUBBORN, type Claim } from "../kit.js";

const [hookSeconds, graceSeconds] = [60, 5];

export default {
  id: "long-hook-no-sigterm",
  statement: "When the hook lasts as long as the grace period, the process is killed without ever getting SIGTERM.",
  expected: false,
  needs: "namespace",

  async steps(lab) {
    const preStop = { exec: ["sleep", `${hookSeconds}`] };
    const pod = await lab.startPod("app", { ...STUBBORN, graceSeconds, preStop });
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const hookEndedMs = pod.signalMs() ?? pod.exit().ms;
    provided(!isWellBefore(hookEndedMs, graceSeconds * 1000), "The hook did not last as long as the grace period.");
    return {
      holds: pod.signalMs() === null,
      evidence: `With a hook of ${hookSeconds} s and a grace period of ${graceSeconds} s, the server ${signalInWords(pod)} and ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
