/** Reads the pods in an object of any kind. Few of their fields have been checked, so any may have the wrong type. */
import { isPlainObject } from "../basics/plain-object.js";
import { isBuiltIn, mapsIn, podPathOf, podSpecOf, valueAt, type KubeObject } from "../model/kubernetes/objects.js";

export type Fields = Record<string, unknown>;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The maps in a list. */
export const itemsOf = (value: unknown): Fields[] => listOf(value).filter(isPlainObject);

export const isService = (object: KubeObject): boolean => isBuiltIn(object) && object.kind === "Service";

/** A custom resource can have pod specs anywhere, and may give volumes with no containers beside them. */
export function podSpecsIn(object: KubeObject): Fields[] {
  if (isBuiltIn(object)) return itemsOf([podSpecOf(object)]);
  const isPod = (map: Fields): boolean =>
    Array.isArray(map.containers) || Array.isArray(map.volumes) || map.hostNetwork === true;
  return [...mapsIn(object.spec)].map(([map]) => map).filter(isPod);
}

export const containersOf = (pod: Fields): Fields[] => [...itemsOf(pod.initContainers), ...itemsOf(pod.containers)];

export function podLabelsOf(object: KubeObject): Record<string, string> {
  const path = podPathOf(object);
  const labels = path && valueAt(object, ...path, "metadata", "labels");
  return Object.fromEntries(Object.entries(labels ?? {}).map(([key, value]) => [key, String(value)]));
}

/** Whether one of `objects` gives its service account a role, which means that it calls the Kubernetes API. */
export function hasRole(object: KubeObject, objects: KubeObject[]): boolean {
  const accounts = podSpecsIn(object)
    .filter((pod) => pod.automountServiceAccountToken !== false)
    .map((pod) => pod.serviceAccountName || pod.serviceAccount || "default");
  if (accounts.length === 0) return false;
  return objects.some(
    ({ kind, subjects }) =>
      kind.endsWith("RoleBinding") &&
      itemsOf(subjects).some((it) => it.kind === "ServiceAccount" && accounts.some((name) => name === it.name)),
  );
}
