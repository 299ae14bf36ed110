import { exitInWords, isAbout, known, signalInWords, STUBBORN, type Claim } from "../kit.js";

const [graceSeconds, minReadySeconds] = [4, 8];

export default {
  id: "strategy-is-no-drain",
  statement:
    "`maxUnavailable: 0`, `minReadySeconds` and `progressDeadlineSeconds` give an old pod no more time once it is deleted, and do not hold SIGTERM back for its routes.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const strategy = { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } };
    const pod = await lab.startDeployment(
      { ...STUBBORN, graceSeconds },
      { strategy, minReadySeconds, progressDeadlineSeconds: 600 },
    );
    await lab.rollOut();
    await lab.untilGone(pod);
  },

  check(seen) {
    const old = known(seen.pods[0], "the old pod");
    return {
      holds: isAbout(old.signalMs() ?? Infinity, 0) && isAbout(old.exit().ms, graceSeconds),
      evidence:
        `With maxUnavailable 0, minReadySeconds ${minReadySeconds}, progressDeadlineSeconds 600 and a grace period of ${graceSeconds} s, ` +
        `the old pod ${signalInWords(old)} after its deletion and ${exitInWords(old)}.`,
    };
  },
} satisfies Claim;
