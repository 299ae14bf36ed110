import {
  exitInWords,
  isAbout,
  known,
  STUBBORN,
  windowsOf,
  type Claim,
  type PodStory,
} from "../../harness/claims/kit.js";

const [shortSeconds, longSeconds] = [4, 3000];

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
    ]);
    await lab.node.powerOff();
    await lab.node.untilOff();
  },

  check(seen) {
    const { ordinary } = windowsOf(seen);
    const [short, long] = [seen.pod("short"), seen.pod("long")];
    const endOf = ({ states }: PodStory): PodStory["states"][number] | undefined =>
      states.find(({ phase }) => phase === "Failed" || phase === "Succeeded");
    const { reason } = known(endOf(short), "the last status of the pod that stopped first");
    const ofLong = endOf(long);
    return {
      holds:
        isAbout(short.exit().ms, shortSeconds) &&
        isAbout(long.exit().ms, ordinary) &&
        [reason, ofLong?.reason ?? reason].every((text) => text === "Terminated"),
      evidence:
        `In a window of ${ordinary} s, a pod with a grace period of ${shortSeconds} s ${exitInWords(short)}, with the reason ${reason}. ` +
        `One with ${longSeconds} s ${exitInWords(long)}, ${ofLong ? `with the reason ${ofLong.reason}` : "and the node went off before it reported that"}.`,
    };
  },
} satisfies Claim;
