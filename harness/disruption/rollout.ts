import { livePods, uidOf } from "../observe/namespace.js";
import { waitFor } from "../wait.js";
import { restartDeployment } from "../workload/deploy.js";
import { explainUnready } from "../workload/unready.js";
import type { Disruption } from "./disruption.js";
import { areGone, areReplaced, replacementSeconds, stillThere } from "./pods.js";

/** What `kubectl rollout restart` does. */
export const rollout: Disruption = {
  deadlineSeconds: replacementSeconds,
  victims: ({ view }) => livePods(view).map(uidOf),
  inject: ({ cluster, namespace }) => restartDeployment(cluster.api, namespace),

  // `kubectl rollout status` returns while old pods still run. A rollout is over when the last of them is gone.
  async settled(target, victims) {
    const { cluster, trial, namespace, view, signal } = target;
    const isOver = (): boolean => areReplaced(target, victims) && areGone(target, victims);
    const isPaused = (): boolean => view.deployment?.spec?.paused === true;
    const kubernetesGaveUp = (): boolean =>
      view.deployment?.status?.conditions?.some(({ reason }) => reason === "ProgressDeadlineExceeded") ?? false;

    await waitFor(() => isOver() || isPaused() || kubernetesGaveUp(), {
      timeoutMs: replacementSeconds(trial) * 1000,
      signal,
    });
    if (isOver()) return { outcome: "settled" };
    if (isPaused())
      return { outcome: "unfinished", detail: "The Deployment is paused. Resume it, or it replaces no pod." };
    if (areReplaced(target, victims)) return stillThere(trial);
    const detail = await explainUnready(cluster.api, namespace);
    // No room on our own small cluster says nothing about the workload.
    return { outcome: /Insufficient|Too many pods/.test(detail) ? "unfinished" : "stalled", detail };
  },
};
