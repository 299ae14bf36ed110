import { ignoreMissing, type Api } from "../cluster/api.js";
import { livePodsOn, readyPods, uidOf } from "../observe/namespace.js";
import type { Settlement } from "../record/entries.js";
import type { Trial } from "../scenario/trial.js";
import { waitFor } from "../wait.js";
import { explainUnready } from "../workload/unready.js";
import type { DisruptionTarget } from "./disruption.js";

const SECONDS_PER_REPLICA = 10;

/** Time for pods to stop, and for others to get ready. */
export function replacementSeconds({ readyTimeoutSeconds, settings }: Trial): number {
  return readyTimeoutSeconds + settings.graceSeconds + settings.replicas * SECONDS_PER_REPLICA;
}

export const onePod = ({ view }: DisruptionTarget): string[] => readyPods(view).slice(0, 1).map(uidOf);

export const podsOnVictimNode = ({ view, node }: DisruptionTarget): string[] => livePodsOn(view, node.name).map(uidOf);

export const nameOf = ({ view }: DisruptionTarget, uid: string): string => view.pods.get(uid)?.metadata?.name ?? uid;

export const areGone = ({ view }: DisruptionTarget, victims: string[]): boolean =>
  !victims.some((uid) => view.pods.has(uid));

/** Whether the Deployment has the ready pods that it asks for, without the victims. */
export function areReplaced({ view, trial }: DisruptionTarget, victims: string[]): boolean {
  const wanted = view.deployment?.spec?.replicas ?? trial.settings.replicas;
  return readyPods(view).filter((pod) => !victims.includes(uidOf(pod))).length >= wanted;
}

/** Deletes a pod while nothing is measured, so there is no grace period to sit out. */
export async function discardPod({ core }: Api, namespace: string, name: string): Promise<void> {
  await core.deleteNamespacedPod({ namespace, name, gracePeriodSeconds: 1 }).catch(ignoreMissing);
}

export function stillThere(trial: Trial): Settlement {
  const detail = `Old pods were still there after ${replacementSeconds(trial)} s. Look for a finalizer, or raise \`readyTimeout\`.`;
  return { outcome: "unfinished", detail };
}

/** Settles when the victims are gone, and the workload is whole again. */
export async function untilReplaced(target: DisruptionTarget, victims: string[]): Promise<Settlement> {
  const { cluster, trial, namespace, signal } = target;
  const isOver = (): boolean => areGone(target, victims) && areReplaced(target, victims);
  if (await waitFor(isOver, { timeoutMs: replacementSeconds(trial) * 1000, signal })) return { outcome: "settled" };
  if (!areGone(target, victims)) return stillThere(trial);
  return {
    outcome: "unfinished",
    detail: `No pod took the place of the stopped one. ${await explainUnready(cluster.api, namespace)}`,
  };
}
