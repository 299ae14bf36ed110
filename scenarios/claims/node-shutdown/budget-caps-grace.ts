import {
  exitInWords,
  isAbout,
  known,
  signalInWords,
  sigtermMs,
  STUBBORN,
  windowsOf,
  type Claim,
  type PodHistory,
} from "../kit.js";

const [shortSeconds, longSeconds] = [4, 3000];

// This counts from the signal, because a poweroff takes a moment to reach the kubelet.
const lastedMs = (pod: PodHistory): number => pod.exit().ms - sigtermMs(pod);

function reasonOf({ name, states }: PodHistory): string {
  const last = states.find(({ phase }) => phase === "Failed" || phase === "Succeeded");
  return known(last, `the last status of ${name}`).reason ?? "left empty";
}

const outcomeOf = (pod: PodHistory): string =>
  `${signalInWords(pod)} and ${exitInWords(pod)}, with the reason ${reasonOf(pod)}`;

export default {
  id: "budget-caps-grace",
  statement:
    "In a node shutdown a pod has its own grace period or the window of its priority, whichever is shorter, and its status then gives the reason Terminated.",
  expected: true,
  needs: "node",
  shares: "poweroff",

  async steps(lab) {
    await Promise.all([
      lab.startPod("short", { ...STUBBORN, graceSeconds: shortSeconds }),
      lab.startPod("long", { ...STUBBORN, graceSeconds: longSeconds }),
      // It keeps the node on for long enough to report how the others ended.
      lab.startPod("last", { ...STUBBORN, priorityClass: "system-cluster-critical" }),
    ]);
    await lab.node.powerOff();
    await lab.node.untilOff();
  },

  check(seen) {
    const { ordinary } = windowsOf(seen);
    const [short, long] = [seen.pod("short"), seen.pod("long")];
    return {
      holds:
        isAbout(lastedMs(short), shortSeconds) &&
        isAbout(lastedMs(long), ordinary) &&
        [short, long].every((pod) => reasonOf(pod) === "Terminated"),
      evidence:
        `In a window of ${ordinary} s, a pod with a grace period of ${shortSeconds} s ${outcomeOf(short)}. ` +
        `One with ${longSeconds} s ${outcomeOf(long)}.`,
    };
  },
} satisfies Claim;
