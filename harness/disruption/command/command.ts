import { waitFor } from "../../basics/wait.js";
import { problemOf } from "../../cluster/pods/unready.js";
import { hasExceededDeadline, isRolledOut } from "../../kube/controller.js";
import { hasEnded } from "../../model/kubernetes/object-status.js";
import type { Settlement } from "../../record/entries.js";
import { counted } from "../../text/quantities.js";
import { unfinished, type Disruption } from "../disruption.js";
import { allPods } from "../pods.js";
import { followOther } from "./also-watched.js";
import { followChange } from "./change.js";

// A controller takes a moment to begin its next step, and the watches take another to report it.
const CALM_MS = 2000;

/** Whatever the user's command does. It is over when that has ended, and the last old pod is gone. */
export const command: Disruption = {
  deadlineSeconds: (_, input) => (input?.kind === "live" ? input.watched.timeoutSeconds : 0),
  // Nobody knows which pods the command will stop. The analysis adds those that it starts and then stops.
  victims: allPods,

  async settled({ cluster, trial, input, view, recorder, signal }) {
    if (input?.kind !== "live") throw new Error("Only a live Service comes with a command");
    const { also, durationSeconds, timeoutSeconds, command: usersCommand } = input.watched;
    const others = await Promise.all(also.map((other) => followOther(cluster.api, other, signal)));
    const change = followChange(view, trial.settings.replicas);
    const startMs = performance.now();
    let [hasExited, busyAtMs] = [false, startMs];
    signal.throwIfAborted();
    void usersCommand.start().then((exitCode) => {
      recorder.write("harness", { type: "command-ended", exitCode });
      hasExited = true;
    });

    function hint(): string {
      const pods = [...view.pods.values(), ...view.otherRevisions()].filter((pod) => !hasEnded(pod));
      const [problem] = pods.flatMap((pod) => problemOf(pod) ?? []);
      return problem ? ` A pod ${problem.text}.` : "";
    }

    function leftBehind(): string | undefined {
      const names = change.leftBehind().map(({ metadata }) => metadata?.name);
      if (names.length === 0) return undefined;
      return `The Service no longer selects ${counted(names.length, "old pod")} (${names.join(", ")}), whose shutdown has not begun.`;
    }

    async function checkSettled(): Promise<Settlement | undefined> {
      const answers = await Promise.all(others.map((it) => it.isOver()));
      const state = view.watchHealth();
      if (!hasExited || state !== "healthy" || !change.isAtRest() || answers.includes(false))
        busyAtMs = performance.now();
      if (!hasExited || performance.now() < startMs + durationSeconds * 1000) return undefined;

      if (state === "lost") return unfinished("A Kubernetes watch was lost before the change ended.");
      const unread = others.find((it) => it.lostBecause());
      if (unread) return unfinished(`${unread.name} could not be read: ${unread.lostBecause()}`);
      if (performance.now() >= busyAtMs + CALM_MS) {
        const left = leftBehind();
        return left ? unfinished(`${left} Have the command stop them too.`) : { outcome: "settled" };
      }
      const hasStalled = [...view.controllers.values()].some((it) => hasExceededDeadline(it) && !isRolledOut(it));
      return hasStalled ? { outcome: "stalled", detail: `Its progress deadline passed.${hint()}` } : undefined;
    }

    const intervalMs = others.length > 0 ? 1000 : 200;
    const settlement = await waitFor(checkSettled, { timeoutMs: timeoutSeconds * 1000, intervalMs, signal });
    for (const other of others)
      recorder.write("harness", { type: "also-watched", workload: other.name, replaced: other.replaced() });
    const what = hasExited ? "Pods were still being replaced" : "The command was still running";
    const left = leftBehind();
    return settlement ?? unfinished(`${what} after ${timeoutSeconds} s. Raise --timeout.${left ? ` ${left}` : hint()}`);
  },
};
