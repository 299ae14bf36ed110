/** Helm's hooks. */
import { podSpecOf, type KubeObject } from "../../model/kubernetes/objects.js";

/** The events at which Helm would run the object. It has none unless it is a hook. */
export function hooksOf({ metadata }: KubeObject): string[] {
  const text: unknown = metadata.annotations?.["helm.sh/hook"];
  return typeof text === "string" ? text.split(",").map((hook) => hook.trim()) : [];
}

export function byHookWeight(a: KubeObject, b: KubeObject): number {
  const weightOf = ({ metadata }: KubeObject): number => Number(metadata.annotations?.["helm.sh/hook-weight"]) || 0;
  return weightOf(a) - weightOf(b) || (a.metadata.name ?? "").localeCompare(b.metadata.name ?? "");
}

/** The hooks of an event such as `pre-upgrade`, in order. Those that run no pod come first, since a pod may need them. */
export function hooksFor(event: string, objects: KubeObject[]): KubeObject[] {
  const hooks = objects.filter((object) => hooksOf(object).includes(event)).sort(byHookWeight);
  return [...hooks.filter((hook) => !podSpecOf(hook)), ...hooks.filter(podSpecOf)];
}
