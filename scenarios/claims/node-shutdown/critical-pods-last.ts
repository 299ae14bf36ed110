import {
  exitInWords,
  isAbout,
  isWellBefore,
  known,
  signalInWords,
  sigtermMs,
  STUBBORN,
  windowsOf,
  type Claim,
  type Pod,
} from "../kit.js";

const [hookSeconds, drainSeconds] = [3, 4];

export default {
  id: "critical-pods-last",
  statement:
    "In a node shutdown the ordinary pods stop first and all at once, each with its hook before its signal. Pods of priority 2,000,000,000 or more stop after them, in the end of the budget.",
  expected: true,
  needs: "node",
  shares: "poweroff",

  async steps(lab) {
    const ordinary = (name: string): Promise<Pod> =>
      lab.startPod(name, { preStop: { sleep: hookSeconds }, onSignal: "drain", lameDuckSeconds: drainSeconds });
    await Promise.all([
      ordinary("first"),
      ordinary("second"),
      // The kubelet moves on as soon as the ordinary pods have stopped, so one must use up their window.
      lab.startPod("slow", { ...STUBBORN, graceSeconds: 3000 }),
      lab.startPod("critical", { priorityClass: "system-cluster-critical", onSignal: "exit" }),
    ]);
    await lab.node.powerOff();
    await lab.node.untilOff();
  },

  check(seen) {
    const windows = windowsOf(seen);
    const [first, second, critical] = [seen.pod("first"), seen.pod("second"), seen.pod("critical")];
    const priority = known(critical.states[0]?.priority, "the critical pod's priority");
    const areAtOnce = isAbout(sigtermMs(first) - sigtermMs(second), 0);
    const areHookedAndFirst = [first, second].every(
      (pod) => sigtermMs(pod) >= hookSeconds * 1000 && pod.exit().ms <= sigtermMs(critical),
    );
    const isInTheEnd = !isWellBefore(sigtermMs(critical), windows.ordinary * 1000);
    return {
      holds: areAtOnce && areHookedAndFirst && isInTheEnd,
      evidence:
        `Of two ordinary pods with a hook of ${hookSeconds} s, one ${signalInWords(first)} and ${exitInWords(first)}, and the other ` +
        `${signalInWords(second)} and ${exitInWords(second)}. A pod of priority ${priority.toLocaleString("en")} ${signalInWords(critical)}; ` +
        `ordinary pods have up to ${windows.ordinary} s.`,
    };
  },
} satisfies Claim;
