import { counted, exitInWords, isWellBefore, known, provided, type Claim } from "../kit.js";

const graceSeconds = 6;
// The kubelet gives every container this long after its signal, and a sidecar's comes last.
const MINIMUM_SECONDS = 2;

export default {
  id: "sigkill-reaches-all",
  statement: "When the grace period is over, no process survives in any container of the pod.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    // A shell as PID 1 ignores SIGTERM, and its children never get it.
    const command = ["sh", "-c", "sleep 3600 & sleep 3600 & wait"];
    const companions = [
      { name: "second", command },
      { name: "sidecar", command, restartPolicy: "Always" },
    ];
    const pod = await lab.startPod("app", { graceSeconds, pid1: "shell", companions });
    await lab.listProcesses(pod);
    await lab.delete(pod);
    await lab.untilGone(pod);
    await lab.listProcesses(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const before = known(pod.processes[0], "the pod's processes").names;
    const after = known(pod.processes[1], "what was left of them").names;
    provided(before.length > 0, "The node listed no process of the running pod.");
    const exitsMs = ["app", "second", "sidecar"].map((container) => pod.exit(container).ms);
    provided(
      !isWellBefore(Math.min(...exitsMs), graceSeconds * 1000),
      "A container ended before the grace period did.",
    );
    const wasOutlived = isWellBefore((graceSeconds + MINIMUM_SECONDS) * 1000, Math.max(...exitsMs));
    return {
      holds: !wasOutlived && after.length === 0,
      evidence:
        `With a grace period of ${graceSeconds} s, the app ${exitInWords(pod)}, a second container ${exitInWords(pod, "second")} ` +
        `and a sidecar ${exitInWords(pod, "sidecar")}. The node listed ${counted(before.length, "process", "processes")} before, and ${after.length} after.`,
    };
  },
} satisfies Claim;
