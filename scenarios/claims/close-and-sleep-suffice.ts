import { counted, exitInWords, NotChecked, type Claim, type Pod } from "../../harness/claims/kit.js";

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
    const pod = seen.pod("goes");
    const lost = seen.traffic.filter(({ error }) => error);
    if (lost.some(({ endMs }) => endMs < pod.zeroMs()))
      throw new NotChecked("Requests failed before the pod was deleted.");
    if (!seen.traffic.some((request) => request.pod === pod.uid && request.startMs > pod.zeroMs())) {
      throw new NotChecked("No kept-alive connection was in use to the stopping pod.");
    }
    return {
      holds: lost.length === 0,
      evidence: `On busy kept-alive connections, ${lost.length} of ${counted(seen.traffic.length, "request")} failed. The server ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
