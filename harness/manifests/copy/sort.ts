/** Decides which objects of the input a copy gets, and when. */
import {
  isBuiltIn,
  isNamedBy,
  nameOfObject,
  POD_PATHS,
  valueAt,
  type KubeObject,
} from "../../model/kubernetes/objects.js";
import { governsOnlyEgress } from "../egress/ways-out.js";
import type { TargetCluster, WorkloadOptions } from "../pick/options.js";

/** `setting` is whatever runs no pod. */
export type Part = "cluster-wide" | "setting" | "pre-install" | "workload" | "post-install";

export type Fate = { part: Part } | { leftOut: string };

/** What a workload can depend on, and that leaves the rest of the cluster working as before. */
const HARMLESS_CLUSTER_KINDS =
  /^(CustomResourceDefinition|ClusterRole|ClusterRoleBinding|PriorityClass|RuntimeClass|IngressClass)$/;
const CLUSTER_KINDS =
  /^(Namespace|Node|PersistentVolume|StorageClass|CSIDriver|APIService|FlowSchema|GatewayClass|Cluster\w+|\w+WebhookConfiguration|\w+AdmissionPolicy(Binding)?|PriorityLevelConfiguration|PodSecurityPolicy|\w*(Clusterwide|Global|Admin)NetworkPolicy)$/;
const ROUTING_KINDS =
  /^(Ingress|IngressRoute\w*|Gateway|\w*Route|VirtualService|HTTPProxy|Mapping|TargetGroupBinding|DNSEndpoint|ServiceExport)$/;
const MADE_BY_THE_CLUSTER = /^(Event|ControllerRevision|Lease|PodMetrics)$/;

function hooksOf({ metadata }: KubeObject): string[] {
  const text: unknown = metadata.annotations?.["helm.sh/hook"];
  return typeof text === "string" ? text.split(",").map((hook) => hook.trim()) : [];
}

export function byHookWeight(a: KubeObject, b: KubeObject): number {
  const weightOf = ({ metadata }: KubeObject): number => Number(metadata.annotations?.["helm.sh/hook-weight"]) || 0;
  return weightOf(a) - weightOf(b) || (a.metadata.name ?? "").localeCompare(b.metadata.name ?? "");
}

function isMadeByTheCluster(object: KubeObject, all: KubeObject[]): boolean {
  const { kind, metadata } = object;
  const isIn = (other: { kind: string; name?: string }): boolean =>
    all.some((it) => it.kind === other.kind && it.metadata.name === other.name);
  const selects = (it: KubeObject): unknown =>
    it.kind === "Service" && it.metadata.name === metadata.name && valueAt(it, "spec", "selector");
  return (
    MADE_BY_THE_CLUSTER.test(kind) ||
    (kind === "ConfigMap" && metadata.name === "kube-root-ca.crt") ||
    (kind === "Endpoints" && all.some(selects)) ||
    (kind === "Secret" && String(object.type).startsWith("helm.sh/release")) ||
    // It would stand behind the Service as a replica that nothing disrupts.
    (kind === "Pod" && (metadata.ownerReferences ?? []).length > 0) ||
    // A Secret that an operator made is needed, since the operator will not be there.
    ((POD_PATHS.has(kind) || kind === "EndpointSlice") && (metadata.ownerReferences ?? []).some(isIn))
  );
}

function isClusterScoped(object: KubeObject, all: KubeObject[]): boolean {
  const definition = all.find((it) => valueAt(it, "spec", "names", "kind") === object.kind);
  if (definition) return valueAt(definition, "spec", "scope") === "Cluster";
  return HARMLESS_CLUSTER_KINDS.test(object.kind) || CLUSTER_KINDS.test(object.kind);
}

export function fateOf(object: KubeObject, all: KubeObject[], wish: WorkloadOptions, { isOwn }: TargetCluster): Fate {
  const { kind } = object;
  const hooks = hooksOf(object);
  const isAskedFor = wish.include.some((pattern) => isNamedBy(pattern, object));
  const unlessAskedFor = (part: Part, why: string): Fate =>
    isAskedFor ? { part } : { leftOut: `${why}; --include adds one` };
  const isTwin = (other: KubeObject): boolean =>
    nameOfObject(other) === nameOfObject(object) && hooksOf(other).length === 0;

  if (wish.exclude.some((pattern) => isNamedBy(pattern, object))) return { leftOut: "excluded" };
  if (isBuiltIn(object) && isMadeByTheCluster(object, all)) return { leftOut: "made by the cluster" };
  if (hooks.length > 0 && all.some(isTwin)) return { leftOut: "a hook's twin of another object" };
  if (isClusterScoped(object, all)) {
    return isOwn && HARMLESS_CLUSTER_KINDS.test(kind) ? { part: "cluster-wide" } : { leftOut: "cluster-scoped" };
  }
  if (governsOnlyEgress(object)) return { leftOut: "only --allow-egress opens a way out" };
  if (ROUTING_KINDS.test(kind)) return { leftOut: "a copy claims no host name and takes no outside traffic" };
  if (/Autoscaler$|^ScaledObject$/.test(kind)) return { leftOut: "it would change the pods during a trial" };

  const runsPods = isBuiltIn(object) && POD_PATHS.has(kind) && kind !== "PodTemplate";
  const phase = (["pre-install", "post-install"] as const).find((name) => hooks.includes(name));
  if (hooks.length > 0 && !phase) return unlessAskedFor(runsPods ? "post-install" : "setting", "not an install hook");
  if (phase && runsPods) return isOwn ? { part: phase } : unlessAskedFor(phase, "a hook could change real data");
  if (runsPods && kind.endsWith("Job")) return unlessAskedFor("workload", "a Job or CronJob");
  if (!isBuiltIn(object) && !isOwn) return unlessAskedFor("setting", "a custom resource can act outside its namespace");
  return { part: runsPods ? "workload" : "setting" };
}
