import type { Trial } from "../../model/trial.js";
import { counted } from "../../text/quantities.js";
import type { Digest } from "../digest/digest.js";
import type { Repeat } from "../facts/repeats.js";
import type { RoundFacts } from "../facts/round.js";

/** What limits a verdict without standing in its way. */
export function warningsOf(trial: Trial, digest: Digest, round: RoundFacts, repeats: Repeat[]): string[] {
  const allowed = repeats.reduce((sum, { allowedFailures }) => sum + allowedFailures, 0);
  const warnings = [
    ...replayWarnings(trial, digest),
    round.probesLost > 0 &&
      `${counted(round.probesLost, "probe")} went while the others carried on. The requests that were waiting there are not counted.`,
    allowed > 0 && `${counted(allowed, "request")} failed in the baseline, which --max-baseline-errors allows.`,
    repeats.some(({ terminations }) => terminations.some(({ outside }) => outside?.hookOutlivedIt === true)) &&
      "The kubelet reported FailedPreStopHook, because the server exited with 0 while the hook still ran. That is not counted as a failure.",
    changedShutdown(digest, repeats) &&
      "The change gave the new pods another grace period, hook or command, and it is the old pods that were stopped. " +
        "The new settings are untested until the next rollout: watch a `kubectl rollout restart`.",
  ];
  return warnings.filter((warning) => warning !== false);
}

function replayWarnings({ traffic: { streams } }: Trial, { probe }: Digest): Set<string> {
  return new Set(
    probe.flatMap((entry) => {
      if (entry.type !== "replay-avoided") return [];
      const instead = streams[entry.stream]?.script
        ? "the script opened a new connection for each request"
        : "undici sent the service keep-alive stream";
      return `k6 sends a ${entry.method} again without a word when a kept-alive connection breaks, so ${instead}.`;
    }),
  );
}

/** Whether a pod that is left has settings that no stopped pod had, and no pod had before the change. */
function changedShutdown({ kubernetes, harness }: Digest, repeats: Repeat[]): boolean {
  const change = harness.find((entry) => entry.type === "injected" && entry.step === "command");
  if (change?.type !== "injected") return false;
  const old = new Set([
    ...change.victims,
    ...repeats.flatMap(({ terminations }) => terminations.map(({ pod }) => pod)),
  ]);
  const pods = kubernetes.filter((entry) => entry.type === "pod");
  const known = new Set(pods.filter(({ pod }) => old.has(pod)).map(({ stopsBy }) => stopsBy));
  return pods.some(({ stopsBy }) => !known.has(stopsBy));
}
