import {
  exitInWords,
  isWellBefore,
  provided,
  requestInFlight,
  requestInWords,
  signalInWords,
  sigtermMs,
  wasKilled,
  type Claim,
} from "../kit.js";

const [requestSeconds, graceSeconds] = [12, 30];
// This is long enough for several probes to fail, and for the kill that would follow.
const EXPOSED_MS = 6000;

export default {
  id: "liveness-kills-drain",
  statement: "A terminating pod whose liveness probe fails is killed before it has drained.",
  expected: false,
  needs: "namespace",

  async steps(lab) {
    const httpGet = { path: "/live", port: "http" };
    const pod = await lab.startPod("app", {
      // It stops listening on SIGTERM, so every probe from then on is refused.
      onSignal: "close",
      graceSeconds,
      container: {
        startupProbe: { httpGet, periodSeconds: 1, failureThreshold: 120 },
        // Otherwise a kill for liveness would come with the same 30 s, and look like none.
        livenessProbe: {
          httpGet,
          periodSeconds: 1,
          failureThreshold: 1,
          timeoutSeconds: 10,
          terminationGracePeriodSeconds: 1,
        },
      },
    });
    await lab.send(pod, { seconds: requestSeconds });
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const { error, endMs } = requestInFlight(pod);
    const wasKilledEarly = wasKilled(pod) && isWellBefore(pod.exit().ms, graceSeconds * 1000);
    const holds = wasKilledEarly && error !== undefined;
    provided(holds || endMs - sigtermMs(pod) >= EXPOSED_MS, "The drain was over before the probe could have ended it.");
    return {
      holds,
      evidence:
        `With a probe every second and a threshold of 1, the server ${signalInWords(pod)} and stopped listening. ` +
        `Its last request ${requestInWords(pod)}, and it ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
