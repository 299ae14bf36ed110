import { counted, known, NotChecked, seconds, type Claim, type Pod } from "../../harness/claims/kit.js";

// By then kube-proxy has long removed the route.
const WELL_AFTER_MS = 4000;

export default {
  id: "connections-survive",
  statement: "Withdrawing an endpoint does nothing to the connections that are already open to its pod.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const start = (name: string): Promise<Pod> => lab.startPod(name, { onSignal: "none", graceSeconds: 10 });
    const [pod] = await Promise.all([start("goes"), start("stays")]);
    await lab.startTraffic("keep-alive", 10);
    await lab.delete(pod);
    await lab.untilGone(pod);
    await lab.stopTraffic();
  },

  check(seen) {
    const pod = seen.pod("goes");
    const { atMs } = known(
      pod.endpoints.find((state) => !state.ready && state.atMs >= pod.zeroMs()),
      "the endpoint's withdrawal",
    );
    const answered = seen.traffic.filter((request) => request.pod === pod.uid && !request.error);
    const openPorts = new Set(
      answered.filter(({ startMs }) => startMs < pod.zeroMs()).map(({ localPort }) => localPort),
    );
    if (openPorts.size === 0) throw new NotChecked("No connection was open to the pod when it was deleted.");
    const later = answered.filter(({ startMs, localPort }) => startMs > atMs && openPorts.has(localPort));
    const lastMs = Math.max(atMs, ...later.map(({ startMs }) => startMs)) - atMs;
    return {
      holds: lastMs > WELL_AFTER_MS,
      evidence:
        `After its endpoint was withdrawn, the pod answered ${counted(later.length, "request")} on connections that were open before, ` +
        `the last of them sent ${seconds(lastMs)} later.`,
    };
  },
} satisfies Claim;
