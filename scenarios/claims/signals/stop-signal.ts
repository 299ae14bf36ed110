import { exitInWords, known, type Claim } from "../kit.js";

export default {
  id: "stop-signal",
  statement: "An image that names a STOPSIGNAL gets that signal in place of SIGTERM.",
  expected: true,
  needs: "namespace",

  // The nginx image has STOPSIGNAL SIGQUIT, and nginx logs each signal that it gets.
  async steps(lab) {
    const pod = await lab.startPod("nginx", {
      image: "nginx",
      files: { "nginx.conf": "daemon off; pid /tmp/nginx.pid; error_log stderr notice; events {}" },
      container: {
        command: ["nginx", "-e", "stderr", "-c", "/files/nginx.conf"],
        readinessProbe: undefined,
        livenessProbe: undefined,
      },
    });
    await lab.watchFor(2);
    await lab.delete(pod);
    await lab.untilGone(pod);
  },

  check(seen) {
    const pod = seen.pod("nginx");
    const signals = pod.output().flatMap((line) => /signal \d+ \((SIGQUIT|SIGTERM)\) received/.exec(line)?.[1] ?? []);
    const first = known(signals[0], "a signal to stop in nginx's log");
    return {
      holds: !signals.includes("SIGTERM"),
      evidence: `Under STOPSIGNAL SIGQUIT, nginx logged ${first} and ${signals.slice(1).includes("SIGTERM") ? "then" : "no later"} SIGTERM. It ${exitInWords(pod)}.`,
    };
  },
} satisfies Claim;
