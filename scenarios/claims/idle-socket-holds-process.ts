import {
  exitInWords,
  known,
  NotChecked,
  seconds,
  SIGKILL_EXIT_CODE,
  signalInWords,
  type Claim,
} from "../../harness/claims/kit.js";

const graceSeconds = 10;

export default {
  id: "idle-socket-holds-process",
  statement:
    "One idle kept-alive connection keeps a Node.js server alive until SIGKILL, unless it calls `closeIdleConnections()`.",
  expected: false,
  needs: "namespace",

  async steps(lab) {
    const pod = await lab.startPod("app", {
      graceSeconds,
      container: { env: [{ name: "ON_SIGNAL", value: "bare-close" }] },
    });
    await lab.send(pod, { seconds: 0, keepOpen: true });
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const { error, endMs, closedMs } = pod.request();
    const openUntilMs = known(closedMs, "the end of the idle connection");
    if (error || endMs > 0 || openUntilMs < 0)
      throw new NotChecked("The connection was not open and idle when the pod was deleted.");
    known(pod.signalMs() ?? undefined, "SIGTERM");
    return {
      holds: pod.exit().code === SIGKILL_EXIT_CODE,
      evidence:
        `The server ${signalInWords(pod)} and called only close(). The idle connection ended at ${seconds(openUntilMs)}, ` +
        `and the server ${exitInWords(pod)}, of a grace period of ${graceSeconds} s.`,
    };
  },
} satisfies Claim;
