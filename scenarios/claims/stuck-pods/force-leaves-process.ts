import { exitInWords, known, provided, seconds, STUBBORN, type Claim } from "../kit.js";

export default {
  id: "force-leaves-process",
  statement:
    "A force delete removes the object and leaves the process running, so a StatefulSet can have two pods with one identity.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const pod = await lab.startStatefulSet({ ...STUBBORN, graceSeconds: 20 });
    await lab.delete(pod, { force: true });
    await lab.replacementOf(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const [old, next] = [known(seen.pods[0], "the first pod"), known(seen.pods[1], "its replacement")];
    const goneMs = known(old.goneMs() ?? undefined, "the first pod going");
    const outlived = `The object of ${old.name} went at ${seconds(goneMs)}, and its process ${exitInWords(old)}.`;
    if (old.exit().ms <= goneMs) return { holds: false, evidence: outlived };
    const listeningMs = known(next.listeningAtMs, "the replacement starting") - old.zeroMs();
    const both = `${outlived} The new ${next.name} was listening from ${seconds(listeningMs)}.`;
    provided(listeningMs < old.exit().ms, `${both} It was too slow to show the two side by side.`);
    return { holds: next.name === old.name, evidence: both };
  },
} satisfies Claim;
