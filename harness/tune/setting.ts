/** What `tune` may change in a workload, and the patch that does it. */
import { hookedOf, hooksWith, partsOf, preStopOf } from "../manifests/wait-hooks.js";
import { podSpecOf, valueAt, type KubeObject } from "../model/kubernetes/objects.js";
import { settingsOf } from "../plan/vary.js";

export interface Setting {
  /** The wait before the signal, or before a hook of the user's that does more than wait. */
  preStopSeconds: number;
  graceSeconds: number;
  /** Set only to cover a register lag. */
  minReadySeconds?: number;
}

/** A workload as its manifest has it. */
export interface Start extends Setting {
  /** False if a wait cannot be added: the hook is an `httpGet`, or the image cannot run the wait. */
  canWait: boolean;
  /** It has a hook that does more than wait, which is kept. */
  hasOwnHook: boolean;
}

/** `serving` is the index of the container that gets the traffic. */
export function startOf(workload: KubeObject, serving: number): Start {
  const pod = podSpecOf(workload) ?? { containers: [] };
  const { seconds, isCall = false, command } = partsOf(preStopOf(pod.containers[serving]));
  const minReadySeconds = Number(valueAt(workload, "spec", "minReadySeconds") ?? 0);
  return {
    preStopSeconds: seconds,
    graceSeconds: settingsOf(pod, serving, 0).graceSeconds,
    minReadySeconds,
    canWait: !isCall,
    hasOwnHook: isCall || command !== undefined,
  };
}

/** A strategic merge patch, with the kind and the name that kustomize needs. */
export function patchFor(
  workload: KubeObject,
  serving: number,
  setting: Setting,
  isNative: boolean,
): Record<string, unknown> {
  const { preStopSeconds, graceSeconds, minReadySeconds } = setting;
  const all = (podSpecOf(workload)?.containers ?? []).map(hookedOf);
  const hooks = hooksWith({ seconds: preStopSeconds, isNative }, all, serving);
  const containers = hooks.map(({ name, preStop }) => ({ name, lifecycle: { preStop } }));
  const { apiVersion, kind, metadata } = workload;
  return {
    apiVersion,
    kind,
    metadata: { name: metadata.name, ...(metadata.namespace && { namespace: metadata.namespace }) },
    spec: {
      ...(minReadySeconds !== undefined && { minReadySeconds }),
      template: { spec: { terminationGracePeriodSeconds: graceSeconds, ...(containers.length > 0 && { containers }) } },
    },
  };
}
