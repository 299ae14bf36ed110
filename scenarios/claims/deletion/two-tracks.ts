import { counted, isAbout, known, provided, seconds, sigtermMs, type Claim, type Pod } from "../kit.js";

export default {
  id: "two-tracks",
  statement:
    "A deleted pod's endpoint turns terminating and not ready while it still serves. The kubelet signals the pod without waiting for that to take effect, so new connections come after SIGTERM.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const start = (name: string): Promise<Pod> => lab.startPod(name, { onSignal: "drain", lameDuckSeconds: 4 });
    const [first, second] = await Promise.all([start("first"), start("second"), start("stays")]);
    await lab.startTraffic("fresh", 60);
    // The pods go in turn, as in a rollout. kube-proxy syncs once a second, so the second change has to wait.
    await lab.delete(first);
    await lab.watchFor(0.3);
    await lab.delete(second);
    await lab.untilGone(first, second);
    await lab.stopTraffic();
  },

  check(seen) {
    const pods = [seen.pod("first"), seen.pod("second")];
    const withdrawals = pods.map((pod) =>
      // A later state may rightly show that the pod has stopped serving.
      known(
        pod.endpoints.find(({ ready, atMs }) => !ready && isAbout(atMs - pod.zeroMs(), 0)),
        "an endpoint's withdrawal just after the delete",
      ),
    );
    const lateByMs = pods.flatMap((pod) => {
      const signalAtMs = pod.zeroMs() + sigtermMs(pod);
      return seen
        .traffic()
        .filter((request) => request.pod === pod.uid && request.startMs > signalAtMs)
        .map(({ startMs }) => startMs - signalAtMs);
    });
    if (!withdrawals.every(({ terminating, serving }) => terminating && serving)) {
      return { holds: false, evidence: "An endpoint stopped being ready without being both terminating and serving." };
    }
    provided(
      lateByMs.length > 0,
      "The routes went before SIGTERM came, which does not show that the kubelet waited for them.",
    );
    return {
      holds: true,
      evidence:
        "Both endpoints turned terminating, not ready and serving. " +
        `${counted(lateByMs.length, "new connection")} reached the two pods after their SIGTERM, the last ${seconds(Math.max(...lateByMs))} after it.`,
    };
  },
} satisfies Claim;
