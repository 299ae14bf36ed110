import { exitInWords, signalInWords, type Claim } from "../kit.js";

export default {
  id: "shell-swallows-signal",
  statement: "A server started by `sh -c` never gets SIGTERM, unless the shell is told to `exec` it.",
  expected: true,
  needs: "namespace",

  async steps(lab) {
    const pods = await Promise.all([
      lab.startPod("shell", { pid1: "shell", onSignal: "exit", graceSeconds: 5 }),
      lab.startPod("exec", { pid1: "shell-exec", onSignal: "exit", graceSeconds: 5 }),
    ]);
    for (const pod of pods) await lab.delete(pod);
    await lab.untilGone(...pods);
  },

  check(seen) {
    const [shell, exec] = [seen.pod("shell"), seen.pod("exec")];
    return {
      holds: shell.signalMs() === null && exec.signalMs() !== null,
      evidence:
        `Under \`sh -c "node …"\` the server ${signalInWords(shell)} and ${exitInWords(shell)}. ` +
        `With \`exec\` it ${signalInWords(exec)} and ${exitInWords(exec)}.`,
    };
  },
} satisfies Claim;
