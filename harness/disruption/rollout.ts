import { STRATEGIC_MERGE } from "../cluster/api.js";
import { readyPods } from "../observe/namespace.js";
import type { Trial } from "../scenario/trial.js";
import { waitFor } from "../wait.js";
import { APP } from "../workload/sample-app.js";
import { explainUnready } from "../workload/unready.js";
import type { Disruption, DisruptionTarget } from "./disruption.js";

const SECONDS_PER_REPLICA = 10;

function deadlineSeconds({ readyTimeoutSeconds, settings }: Trial): number {
  return readyTimeoutSeconds + settings.graceSeconds + settings.replicas * SECONDS_PER_REPLICA;
}

function hasStartedPods({ view, trial }: DisruptionTarget, victims: string[]): boolean {
  return readyPods(view).filter((pod) => !victims.includes(pod.metadata?.uid ?? "")).length >= trial.settings.replicas;
}

/** What `kubectl rollout restart` does. */
export const rollout: Disruption = {
  deadlineSeconds,
  hasStartedPods,

  victims: ({ view }) => [...view.pods.keys()],

  async inject({ api, namespace }) {
    const annotations = { "kubectl.kubernetes.io/restartedAt": new Date().toISOString() };
    const body = { spec: { template: { metadata: { annotations } } } };
    await api.apps.patchNamespacedDeployment({ namespace, name: APP, body }, STRATEGIC_MERGE);
  },

  // `kubectl rollout status` returns while old pods still run. A rollout is over when the last of them is gone.
  async settled(target, victims) {
    const { api, trial, namespace, view, signal } = target;
    const newPodsAreReady = (): boolean => hasStartedPods(target, victims);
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
