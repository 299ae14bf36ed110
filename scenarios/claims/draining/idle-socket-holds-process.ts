import {
  exitInWords,
  isWellBefore,
  known,
  provided,
  seconds,
  signalInWords,
  sigtermMs,
  wasKilled,
  type Claim,
} from "../kit.js";

const graceSeconds = 10;

export default {
  id: "idle-socket-holds-process",
  statement:
    "One idle kept-alive connection keeps a Node.js server alive until SIGKILL, unless it calls `closeIdleConnections()`.",
  expected: false,
  needs: "namespace",

  async steps(lab) {
    const pods = await Promise.all([
      lab.startPod("bare", { graceSeconds, container: { env: [{ name: "ON_SIGNAL", value: "bare-close" }] } }),
      lab.startPod("closes-idle", { graceSeconds, onSignal: "close" }),
    ]);
    for (const pod of pods) {
      await lab.send(pod, { seconds: 0, keepOpen: true });
      await lab.delete(pod);
    }
    await lab.untilGone(...pods);
  },

  check(seen) {
    const [bare, closesIdle] = [seen.pod("bare"), seen.pod("closes-idle")];
    const { error, endMs, closedMs } = bare.request();
    const openUntilMs = known(closedMs, "the end of the idle connection");
    provided(
      !error && endMs < sigtermMs(bare) && openUntilMs >= 0,
      "The connection was not open and idle when the pod was deleted.",
    );
    return {
      holds: wasKilled(bare) && !isWellBefore(openUntilMs, bare.exit().ms) && !wasKilled(closesIdle),
      evidence:
        `The server ${signalInWords(bare)} and called only close(). The idle connection ended at ${seconds(openUntilMs)}, ` +
        `and the server ${exitInWords(bare)}, of a grace period of ${graceSeconds} s. With closeIdleConnections() it ${exitInWords(closesIdle)}.`,
    };
  },
} satisfies Claim;
