import {
  exitInWords,
  isWellBefore,
  provided,
  requestInFlight,
  requestInWords,
  wasKilled,
  type Claim,
  type Pod,
} from "../kit.js";

const [hookSeconds, drainSeconds] = [3, 8];
const [enough, tooShort] = [hookSeconds + drainSeconds + 2, drainSeconds - 1];

export default {
  id: "three-numbers",
  statement:
    "Requests in flight finish if the grace period covers the hook, the drain and some slack. With less, they are cut.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const start = (name: string, graceSeconds: number): Promise<Pod> =>
      lab.startPod(name, { onSignal: "close", preStop: { sleep: hookSeconds }, graceSeconds });
    const pods = await Promise.all([start("enough", enough), start("too-short", tooShort)]);
    for (const pod of pods) {
      await lab.send(pod, { seconds: hookSeconds + drainSeconds });
      await lab.delete(pod);
    }
    await lab.untilGone(...pods);
  },

  check(seen) {
    const [roomy, tight] = [seen.pod("enough"), seen.pod("too-short")];
    const { error, endMs } = requestInFlight(tight);
    provided(!isWellBefore(endMs, tooShort * 1000), "The request ended before the short grace period did.");
    return {
      holds: requestInFlight(roomy).error === undefined && error !== undefined && wasKilled(tight),
      evidence:
        `With a hook of ${hookSeconds} s and up to ${drainSeconds} s of a request still to go after it, that request ${requestInWords(roomy)} ` +
        `under a grace period of ${enough} s. Under one of ${tooShort} s it ${requestInWords(tight)}, and the server ${exitInWords(tight)}.`,
    };
  },
} satisfies Claim;
