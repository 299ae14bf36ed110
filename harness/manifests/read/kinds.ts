/** Which objects hold a pod template, and whether drainlab knows how their pods are stopped. */
import { isPlainObject } from "../../basics/plain-object.js";
import type { Problems } from "../../input/problems.js";
import { isBuiltIn, meansKind, POD_PATHS, TEMPLATE } from "../../model/kubernetes/objects.js";
import { within, type Path } from "../../model/place.js";
import { mismatch, show } from "../../text/wording.js";
import type { Manifest } from "./read.js";
import { meantBy } from "./spelling.js";

const KNATIVE = "serving.knative.dev";

/** By group, and then by kind. A Knative Revision has its pod's spec as its own. */
const CUSTOM_POD_PATHS = new Map([
  ["argoproj.io", new Map([["Rollout", TEMPLATE]])],
  ["apps.openshift.io", new Map([["DeploymentConfig", TEMPLATE]])],
  [KNATIVE, new Map(Object.entries({ Service: TEMPLATE, Configuration: TEMPLATE, Revision: [] }))],
]);

/** OpenShift also serves a DeploymentConfig as plain v1. */
const BUILT_IN_POD_PATHS = new Map([...POD_PATHS, ["DeploymentConfig", TEMPLATE]]);
const OTHER_KINDS = ["Service", "PodDisruptionBudget", "HorizontalPodAutoscaler", "PersistentVolumeClaim", "List"];
const BUILT_IN_KINDS = [...BUILT_IN_POD_PATHS.keys(), ...OTHER_KINDS];

/** These kinds list containers to match, measure or remember them, and run none. */
const RUNS_NOTHING = /Policy$|^(PodMetrics|ControllerRevision|CustomResourceDefinition)$/;

const groupOf = ({ apiVersion }: { apiVersion: string }): string => apiVersion.split("/")[0] ?? "";

export const isKnative = (object: { apiVersion: string }): boolean => groupOf(object) === KNATIVE;

/** Where the pod template is, for a kind that can be checked. */
export function templatePathOf(object: Manifest): string[] | undefined {
  return (isBuiltIn(object) ? BUILT_IN_POD_PATHS : CUSTOM_POD_PATHS.get(groupOf(object)))?.get(object.kind);
}

/** The first list of containers in an object of any kind. */
export function containersPathOf({ kind, value }: Manifest): Path | undefined {
  const isContainer = (item: unknown): boolean => isPlainObject(item) && ("image" in item || "name" in item);
  function search(node: unknown, isRoot = false): Path | undefined {
    if (typeof node !== "object" || node === null) return undefined;
    for (const [key, child] of Array.isArray(node) ? node.entries() : Object.entries(node)) {
      if (isRoot && key === "status") continue;
      const isList = String(key).toLowerCase() === "containers" && Array.isArray(child) && child.some(isContainer);
      const below = isList ? [] : search(child);
      if (below) return [key, ...below];
    }
    return undefined;
  }
  return RUNS_NOTHING.test(kind) ? undefined : search(value, true);
}

/** Refuses a mistyped kind. Otherwise a workload, its Service or its budget would be skipped in silence. */
export function checkKind(manifest: Manifest, problems: Problems): void {
  const { apiVersion, kind, place } = manifest;
  const group = groupOf(manifest);
  // The group of a custom resource always has a dot.
  const isCustom = group.includes(".");
  const known = isCustom ? [...(CUSTOM_POD_PATHS.get(group)?.keys() ?? [])] : BUILT_IN_KINDS;
  const meant = meantBy(kind, known) ?? known.find((it) => meansKind(kind, it));
  if (meant && meant !== kind)
    problems.at(within(place, "kind"), `there is no kind ${show(kind)}; did you mean ${show(meant)}?`);
  if (meant && !isCustom && !isBuiltIn(manifest))
    problems.at(within(place, "apiVersion"), mismatch("a group and a version such as apps/v1, or v1", apiVersion));
}
