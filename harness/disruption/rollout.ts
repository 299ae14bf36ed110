import { STRATEGIC_MERGE } from "../cluster/api.js";
import { readyPods } from "../observe/namespace.js";
import type { Trial } from "../scenario/trial.js";
import { waitFor } from "../wait.js";
import { APP } from "../workload/sample-app.js";
import { explainUnready } from "../workload/unready.js";
import type { Disruption } from "./disruption.js";

const SECONDS_PER_REPLICA = 10;

function deadlineSeconds({ readyTimeoutSeconds, settings }: Trial): number {
  return readyTimeoutSeconds + settings.graceSeconds + settings.replicas * SECONDS_PER_REPLICA;
}

/** What `kubectl rollout restart` does. */
export const rollout: Disruption = {
  // Starting a dozen pods in one instant is no quicker, and starves the running ones of CPU.
  staggerMs: 700,
  deadlineSeconds,

  victims: ({ view }) => [...view.pods.keys()],

  async inject({ api, namespace }) {
    const annotations = { "kubectl.kubernetes.io/restartedAt": new Date().toISOString() };
    const body = { spec: { template: { metadata: { annotations } } } };
    await api.apps.patchNamespacedDeployment({ namespace, name: APP, body }, STRATEGIC_MERGE);
  },

  // `kubectl rollout status` returns while old pods still run. A rollout is over when the last of them is gone.
  async settled({ api, trial, namespace, view, signal }, victims) {
    const newPodsAreReady = (): boolean =>
      readyPods(view).filter((pod) => !victims.includes(pod.metadata?.uid ?? "")).length >= trial.settings.replicas;
    const isOver = (): boolean => newPodsAreReady() && !victims.some((uid) => view.pods.has(uid));
    const isPaused = (): boolean => view.deployment?.spec?.paused === true;
    const kubernetesGaveUp = (): boolean =>
      view.deployment?.status?.conditions?.some(({ reason }) => reason === "ProgressDeadlineExceeded") ?? false;

    await waitFor(() => isOver() || isPaused() || kubernetesGaveUp(), {
      timeoutMs: deadlineSeconds(trial) * 1000,
      signal,
    });
    if (isOver()) return { outcome: "settled" };
    if (isPaused())
      return { outcome: "unfinished", detail: "The Deployment is paused. Resume it, or it replaces no pod." };
    if (newPodsAreReady()) {
      const detail = `Old pods were still there after ${deadlineSeconds(trial)} s. Look for a finalizer, or raise \`readyTimeout\`.`;
      return { outcome: "unfinished", detail };
    }
    const detail = await explainUnready(api, namespace);
    // No room on our own small cluster says nothing about the workload.
    return { outcome: /Insufficient|Too many pods/.test(detail) ? "unfinished" : "stalled", detail };
  },
};
