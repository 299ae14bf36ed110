import { exitInWords, isAbout, provided, signalInWords, STUBBORN, type Claim } from "../kit.js";

const [hookSeconds, graceSeconds] = [5, 10];

export default {
  id: "hook-spends-grace",
  statement: "SIGTERM waits for the preStop hook, and the hook's time comes out of the grace period.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const preStop = { exec: ["sleep", `${hookSeconds}`] };
    const pod = await lab.startPod("app", { ...STUBBORN, graceSeconds, preStop });
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    provided(!pod.events.some(({ reason }) => reason === "FailedPreStopHook"), "The hook failed, so it took no time.");
    const [signalMs, exitMs] = [pod.signalMs() ?? Infinity, pod.exit().ms];
    const holds = isAbout(signalMs, hookSeconds) && isAbout(exitMs, graceSeconds);
    const areBothLate = signalMs > hookSeconds * 1000 && isAbout(exitMs - signalMs, graceSeconds - hookSeconds);
    provided(holds || !areBothLate, "The signal and the kill were both late, as when the kubelet is slow to begin.");
    return {
      holds,
      evidence: `With a hook of ${hookSeconds} s and a grace period of ${graceSeconds} s, the server ${signalInWords(pod)} and ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
