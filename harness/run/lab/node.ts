import { NotChecked } from "../../claims/claim.js";
import type { NodeLab } from "../../claims/lab.js";
import { shutdownBudgetOf, type ShutdownBudget } from "../../cluster/nodes/graceful-shutdown.js";
import { kill, putOutOfService } from "../../disruption/node/power-cut.js";
import { shutDown, whyNotGraceful } from "../../disruption/node/poweroff.js";
import { freezeRuntime } from "../../disruption/undo/freeze.js";
import { readyConditionOf } from "../../model/kubernetes/object-status.js";
import { waitFor } from "../../wait.js";
import type { Stage } from "../round/stage.js";
import type { Subject } from "../round/subject.js";
import { createUntil } from "./waits.js";

/** The one poweroff of a round, which begins when each of its claims has asked for it or has ended. */
export interface SharedPoweroff {
  join(subject: Subject): Promise<{ budget: ShutdownBudget; off: Promise<void> }>;
  leave(subject: Subject): void;
}

export function createSharedPoweroff({ cluster, node, signal }: Stage, subjects: Subject[]): SharedPoweroff {
  const awaited = new Set(subjects);
  let begun: ReturnType<SharedPoweroff["join"]> | undefined;

  async function begin(): ReturnType<SharedPoweroff["join"]> {
    // Each claim's own waits have deadlines.
    await waitFor(() => awaited.size === 0, { timeoutMs: Infinity, signal });
    const refusal = await whyNotGraceful(node);
    if (refusal) throw new NotChecked(refusal);
    const budget = await shutdownBudgetOf(cluster, node.name, signal);
    for (const { logs, view } of subjects) logs.expectLoss([...view.pods.keys()]);
    const { off } = await shutDown(node);
    // Not every claim waits for it.
    off.catch(() => undefined);
    return { budget, off };
  }

  return {
    join: (subject) => (awaited.delete(subject), (begun ??= begin())),
    leave: (subject) => void awaited.delete(subject),
  };
}

export function createNodeLab({ cluster, node, signal }: Stage, subject: Subject, poweroff: SharedPoweroff): NodeLab {
  const { recorder, logs, view } = subject;
  return {
    async powerOff() {
      const { shutdownGraceSeconds, shutdownGraceCriticalSeconds } = (await poweroff.join(subject)).budget;
      recorder.write(
        "harness",
        { type: "mark", name: "ordinary-window", value: `${shutdownGraceSeconds - shutdownGraceCriticalSeconds}` },
        { type: "mark", name: "critical-window", value: `${shutdownGraceCriticalSeconds}` },
      );
    },
    untilOff: async () => (await poweroff.join(subject)).off,
    untilUnknown: () =>
      createUntil(signal)("the node to turn Unknown", () => readyConditionOf(node.object())?.status === "Unknown", 300),
    cutPower() {
      logs.expectLoss([...view.pods.keys()]);
      return kill(node);
    },
    putOutOfService: () => putOutOfService(node),
    async freezeRuntime({ uid }) {
      recorder.write("harness", { type: "mark", name: "freeze-runtime", pod: uid });
      if (!(await freezeRuntime(cluster, node.name, uid)))
        throw new NotChecked("The runtime lists no sandbox for the pod.");
    },
  };
}
