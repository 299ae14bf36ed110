import { counted, exitInWords, provided, sigtermMs, type Claim, type Pod } from "../kit.js";

export default {
  id: "close-and-sleep-suffice",
  statement:
    "No request is lost if a preStop hook sleeps, and the server then calls `close()` and `closeIdleConnections()`.",
  expected: false,
  needs: "namespace",

  async steps(lab) {
    const start = (name: string): Promise<Pod> =>
      lab.startPod(name, { onSignal: "close", preStop: { sleep: 3 }, graceSeconds: 12 });
    const [pod] = await Promise.all([start("goes"), start("stays")]);
    await lab.startTraffic("keep-alive", 20);
    await lab.delete(pod);
    await lab.untilGone(pod);
    await lab.stopTraffic();
  },

  check(seen) {
    const [pod, traffic] = [seen.pod("goes"), seen.traffic()];
    const lost = traffic.filter(({ error }) => error);
    provided(
      lost.every(({ endMs }) => endMs >= pod.zeroMs()),
      "Requests failed before the pod was deleted.",
    );
    const signalAtMs = pod.zeroMs() + sigtermMs(pod);
    provided(
      traffic.some((request) => request.pod === pod.uid && request.endMs >= signalAtMs),
      "No kept-alive connection was busy when the server closed.",
    );
    return {
      holds: lost.length === 0,
      evidence: `On busy kept-alive connections, ${lost.length} of ${counted(traffic.length, "request")} failed. The server ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
