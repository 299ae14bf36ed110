import { isWellBefore, provided, signalInWords, sigtermMs, type Claim } from "../kit.js";

const hookSeconds = 6;

export default {
  id: "hook-needs-binary",
  statement: "In an image with no shell and no tools, a hook that runs `sleep` fails, and SIGTERM comes with no delay.",
  expected: true,
  needs: "namespace",
  images: ["distroless"],

  async steps(lab) {
    const pods = await Promise.all([
      lab.startPod("exec", { image: "distroless", preStop: { exec: ["sleep", `${hookSeconds}`] } }),
      lab.startPod("native", { image: "distroless", preStop: { sleep: hookSeconds } }),
    ]);
    for (const pod of pods) await lab.delete(pod);
    await lab.untilGone(...pods);
  },

  check(seen) {
    const [exec, native] = [seen.pod("exec"), seen.pod("native")];
    const wasDelayed = !isWellBefore(sigtermMs(exec), hookSeconds * 1000);
    const hasFailed = exec.events.some(({ reason }) => reason === "FailedPreStopHook");
    // The kubelet may drop an event, so the lack of one proves nothing.
    provided(hasFailed || wasDelayed, "SIGTERM came early, but no event shows that the hook failed.");
    return {
      holds: !wasDelayed,
      evidence:
        `With \`sleep ${hookSeconds}\` as its hook, the server ${signalInWords(exec)}, and there was ${hasFailed ? "a" : "no"} FailedPreStopHook event. ` +
        `With the native sleep action, it ${signalInWords(native)}.`,
    };
  },
} satisfies Claim;
