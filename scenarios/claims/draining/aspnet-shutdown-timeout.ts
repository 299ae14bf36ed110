import { isAbout, requestInFlight, seconds, type Claim, type PodHistory } from "../kit.js";

const [requestSeconds, graceSeconds, chosenSeconds, claimedSeconds] = [45, 60, 10, 5];

function outcomeOf(pod: PodHistory): string {
  const { error, endMs } = requestInFlight(pod);
  return `${error ? "aborted" : "answered"} at ${seconds(endMs)}`;
}

function abortsAt(pod: PodHistory, timeoutSeconds: number): boolean {
  const { error, endMs } = requestInFlight(pod);
  return error !== undefined && isAbout(endMs, timeoutSeconds);
}

export default {
  id: "aspnet-shutdown-timeout",
  statement:
    "However long the grace period, ASP.NET Core aborts requests once its `ShutdownTimeout` is over, which by default takes 5 s.",
  expected: false,
  needs: "namespace",
  images: ["aspnet"],

  async steps(lab) {
    const pods = [
      await lab.startPod("default", { app: "aspnet", graceSeconds }),
      await lab.startPod("chosen", { app: "aspnet", graceSeconds, shutdownTimeoutSeconds: chosenSeconds }),
    ];
    for (const pod of pods) {
      await lab.send(pod, { seconds: requestSeconds });
      await lab.delete(pod);
    }
    await lab.untilGone(...pods);
  },

  check(seen) {
    const [byDefault, chosen] = [seen.pod("default"), seen.pod("chosen")];
    return {
      holds: abortsAt(chosen, chosenSeconds) && abortsAt(byDefault, claimedSeconds),
      evidence:
        `With a grace period of ${graceSeconds} s, a request of ${requestSeconds} s was ${outcomeOf(byDefault)} by default, ` +
        `and ${outcomeOf(chosen)} with a ShutdownTimeout of ${chosenSeconds} s.`,
    };
  },
} satisfies Claim;
