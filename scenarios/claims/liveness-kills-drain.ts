import { exitInWords, known, seconds, signalInWords, type Claim } from "../../harness/claims/kit.js";

const requestSeconds = 12;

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
      graceSeconds: 30,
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
    known(pod.signalMs() ?? undefined, "SIGTERM");
    const { error, endMs } = pod.request();
    return {
      holds: error !== undefined && pod.exit().code !== 0,
      evidence:
        `With a probe every second and a threshold of 1, the server ${signalInWords(pod)} and stopped listening. ` +
        `Its last request ${error ? `failed with ${error}` : "was answered"} at ${seconds(endMs)}, and it ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
