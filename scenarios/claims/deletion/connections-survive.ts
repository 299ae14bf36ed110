import { counted, isWellBefore, known, provided, seconds, type Claim, type Pod } from "../kit.js";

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
    const [pod, traffic] = [seen.pod("goes"), seen.traffic()];
    const { atMs } = known(
      pod.endpoints.find((state) => !state.ready && state.atMs >= pod.zeroMs()),
      "the endpoint's withdrawal",
    );
    const openPorts = traffic
      .filter((request) => request.pod === pod.uid && !request.error && request.startMs < pod.zeroMs())
      .flatMap(({ port }) => port ?? []);
    const later = traffic.filter(
      ({ endMs, connected, port }) => endMs > atMs && connected && openPorts.some((open) => open === port),
    );
    // Requests that end with the pod's exit were cut by that exit, so they do not count against the withdrawal.
    const broken = later.filter(
      ({ error, startMs, workMs, endMs }) =>
        error && isWellBefore(Math.min(endMs, startMs + workMs), pod.zeroMs() + pod.exit().ms),
    );
    if (broken.length > 0) {
      const failed = counted(broken.length, "request");
      return {
        holds: false,
        evidence: `After the withdrawal, ${failed} failed on open connections while the pod still ran.`,
      };
    }
    const answered = later.filter(({ error }) => !error);
    const lastMs = Math.max(...answered.map(({ startMs }) => startMs)) - atMs;
    provided(
      lastMs > WELL_AFTER_MS,
      "No connection to the pod was in use from before its deletion until well after it.",
    );
    return {
      holds: true,
      evidence:
        `After its endpoint was withdrawn, the pod answered ${counted(answered.length, "request")} on connections that were open before, ` +
        `the last of them sent ${seconds(lastMs)} later.`,
    };
  },
} satisfies Claim;
