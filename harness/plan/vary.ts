/** Makes a variant of the user's manifests, and reads its shutdown settings back. */
import type { V1Container, V1LifecycleHandler, V1PodSpec } from "@kubernetes/client-node";
import { mistakeInPatch } from "../manifests/patch-mistakes.js";
import type { Entrance } from "../manifests/pick/entrance.js";
import { patchForStandIn } from "../manifests/pick/rollouts.js";
import type { Inventory, Workload } from "../manifests/read/inventory.js";
import type { Manifest } from "../manifests/read/read.js";
import { selects } from "../manifests/relations.js";
import { preStopOf } from "../manifests/wait-hooks.js";
import {
  POD_PATHS,
  podSpecOf,
  valueAt,
  KUBERNETES_GRACE_SECONDS,
  type KubeObject,
} from "../model/kubernetes/objects.js";
import type { PreStop, Settings } from "../model/trial.js";
import type { SettingsSpec } from "../scenario/schema/settings.js";
import { show } from "../text/wording.js";

/** Applies a strategic merge patch, or says why it cannot. */
export type Patcher = (object: KubeObject, patch: object) => Promise<KubeObject | { refusal: string }>;

export function handlerOf(preStop: PreStop, port: number | string): V1LifecycleHandler {
  if ("exec" in preStop) return { exec: { command: preStop.exec } };
  if ("sleep" in preStop) return { sleep: { seconds: preStop.sleep } };
  return { httpGet: { path: preStop.httpGet.path, port: preStop.httpGet.port ?? port } };
}

export interface Picked {
  inventory: Inventory;
  workload: Workload;
  entrance: Entrance;
}

/** The manifests with `set` applied to the workload. */
export function withSettings(input: Manifest[], picked: Picked, set: SettingsSpec): Manifest[] {
  const { workload, entrance, inventory } = picked;
  const value = structuredClone(workload.value) as KubeObject & { spec: { replicas?: number; selector: unknown } };
  const pod = podSpecOf(value) as V1PodSpec;
  const container = pod.containers[entrance.container] as V1Container;
  const { target } = entrance.serviceTarget;
  if (set.replicas !== undefined) value.spec.replicas = set.replicas;
  if (set.grace !== undefined) pod.terminationGracePeriodSeconds = set.grace;
  if (set.priorityClass !== undefined) pod.priorityClassName = set.priorityClass ?? undefined;
  if (set.preStop !== undefined) {
    const preStop = set.preStop ? handlerOf(set.preStop, Number(target) || target) : undefined;
    container.lifecycle = { ...container.lifecycle, preStop };
  }

  const varied = input.map((manifest) => (manifest.value === workload.value ? { ...manifest, value } : manifest));
  if (set.budget === undefined) return varied;
  const head = { apiVersion: "policy/v1", kind: "PodDisruptionBudget" };
  const budget = { ...head, metadata: { name: workload.name }, spec: { selector: value.spec.selector, ...set.budget } };
  const replaced: unknown[] = inventory.budgets
    .filter(({ spec }) => spec.selector && selects(spec.selector, workload.pod.metadata?.labels))
    .map((it) => it.value);
  const kept = varied.filter((it) => !replaced.includes(it.value));
  return set.budget ? [...kept, { ...head, value: budget, place: workload.place }] : kept;
}

/** Patches the workload, or the object that the patch names. A whole new object is added, unless it runs pods. */
export async function withPatch(
  input: Manifest[],
  workload: Workload,
  given: Record<string, unknown>,
  patcher: Patcher,
): Promise<Manifest[] | { refusal: string }> {
  const patch = patchForStandIn(given, workload.value as KubeObject);
  const kind = typeof patch.kind === "string" ? patch.kind : workload.kind;
  const name = valueAt(patch, "metadata", "name") ?? (kind === workload.kind ? workload.name : undefined);
  const target = input.find((it) => it.kind === kind && valueAt(it.value, "metadata", "name") === name);
  if (!target) {
    const { apiVersion } = patch;
    if (typeof apiVersion === "string" && name !== undefined && !POD_PATHS.has(kind))
      return [...input, { apiVersion, kind, value: patch, place: workload.place }];
    return { refusal: `a patch is for the ${kind} ${show(name)}, which the input does not have` };
  }
  const mistake = mistakeInPatch(patch, target.value as KubeObject);
  if (mistake) return { refusal: mistake };
  const value = await patcher(target.value as KubeObject, patch);
  if (!("kind" in value)) return value;
  return input.map((manifest) => (manifest === target ? { ...manifest, value } : manifest));
}

/** `container` is the index of the one that serves. Manifests do not show what PID 1 is, or how it takes a signal. */
export function settingsOf(pod: V1PodSpec, container: number, replicas: number): Settings {
  return {
    replicas,
    preStop: preStopOf(pod.containers[container]),
    graceSeconds: pod.terminationGracePeriodSeconds ?? KUBERNETES_GRACE_SECONDS,
    pid1: "unknown",
    onSignal: "unknown",
    lameDuckSeconds: 0,
    ...(pod.priorityClassName && { priorityClass: pod.priorityClassName }),
  };
}
