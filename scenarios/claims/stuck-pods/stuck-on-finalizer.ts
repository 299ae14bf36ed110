import { exitInWords, known, provided, seconds, type Claim } from "../kit.js";

const graceSeconds = 2;

export default {
  id: "stuck-on-finalizer",
  statement: "With a finalizer, a deleted pod's object stays after all of its containers have gone.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const pod = await lab.startPod("app", { graceSeconds, onSignal: "exit", hasFinalizer: true });
    await lab.delete(pod);
    await lab.watchFor(graceSeconds + 10);
    await lab.listProcesses(pod);
    if (lab.current(pod)) await lab.removeFinalizer(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("app");
    const { atMs, names } = known(pod.processes[0], "the pod's processes");
    const listedMs = atMs - pod.zeroMs();
    const goneMs = known(pod.goneMs() ?? undefined, "the pod going");
    if (goneMs < listedMs)
      return { holds: false, evidence: `The object went at ${seconds(goneMs)}, with its finalizer still set.` };
    provided(
      pod.exit().ms < listedMs && names.length === 0,
      "The pod still had processes when its finalizer was removed.",
    );
    const phase = pod.states.findLast((state) => state.atMs <= atMs)?.phase;
    return {
      holds: true,
      evidence:
        `The container ${exitInWords(pod)}. At ${seconds(listedMs)} the object was still there, in phase ${phase}, with no process on the node. ` +
        `It went ${seconds(goneMs + pod.zeroMs() - seen.mark("remove-finalizer").atMs)} after the finalizer was removed.`,
    };
  },
} satisfies Claim;
