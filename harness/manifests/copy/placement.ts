/** Decides which objects of the input a copy gets, and when. */
import type { VersionStep } from "../../model/disruptions.js";
import {
  isBuiltIn,
  isNamedBy,
  nameOfObject,
  POD_PATHS,
  valueAt,
  type KubeObject,
} from "../../model/kubernetes/objects.js";
import { governsOnlyEgress } from "../egress/ways-out.js";
import type { WorkloadOptions } from "../pick/options.js";
import type { Manifest } from "../read/read.js";
import { hooksOf } from "./hooks.js";

/** A step of the installation. `setting` is for any object that runs no pod, and `later` for a hook that is in no step. */
export type Part = "cluster-wide" | "setting" | "pre-install" | "workload" | "post-install" | "later";

/** What `--from` adds to an input. */
export interface Versions {
  /** The input of the other version. */
  other?: Manifest[];
  /** The step that applies this version over the other. */
  appliedBy?: VersionStep;
}

/** `leftOut` is the reason, in words that follow "The copy leaves out". */
type Placement = { part: Part } | { leftOut: string };

/** The cluster-scoped kinds that a workload can depend on, and that leave the rest of the cluster working as before. */
const HARMLESS_CLUSTER_KINDS =
  /^(CustomResourceDefinition|ClusterRole|ClusterRoleBinding|PriorityClass|RuntimeClass|IngressClass)$/;
const CLUSTER_KINDS =
  /^(Namespace|Node|PersistentVolume|StorageClass|CSIDriver|APIService|FlowSchema|GatewayClass|Cluster\w+|\w+WebhookConfiguration|\w+AdmissionPolicy(Binding)?|PriorityLevelConfiguration|PodSecurityPolicy|\w*(Clusterwide|Global|Admin)NetworkPolicy)$/;
const ROUTING_KINDS =
  /^(Ingress|IngressRoute\w*|Gateway|\w*Route|VirtualService|HTTPProxy|Mapping|TargetGroupBinding|DNSEndpoint|ServiceExport)$/;
const MADE_BY_THE_CLUSTER = /^(Event|ControllerRevision|Lease|PodMetrics)$/;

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
    // Such a pod would stand behind the Service as a replica that nothing disrupts.
    (kind === "Pod" && (metadata.ownerReferences ?? []).length > 0) ||
    // Other owned objects stay: a Secret that an operator made is needed, since the operator will not be there.
    ((POD_PATHS.has(kind) || kind === "EndpointSlice") && (metadata.ownerReferences ?? []).some(isIn))
  );
}

export const definitionOf = (object: KubeObject, all: KubeObject[]): KubeObject | undefined =>
  all.find((it) => valueAt(it, "spec", "names", "kind") === object.kind);

function isClusterScoped(object: KubeObject, all: KubeObject[]): boolean {
  const definition = definitionOf(object, all);
  if (definition) return valueAt(definition, "spec", "scope") === "Cluster";
  return HARMLESS_CLUSTER_KINDS.test(object.kind) || CLUSTER_KINDS.test(object.kind);
}

export function placementOf(
  object: KubeObject,
  all: KubeObject[],
  options: WorkloadOptions,
  isOwn: boolean,
  { other, appliedBy }: Versions,
): Placement {
  const { kind } = object;
  const hooks = hooksOf(object);
  const isAskedFor = options.include.some((pattern) => isNamedBy(pattern, object));
  const ifIncluded = (part: Part, what: string): Placement =>
    isAskedFor ? { part } : { leftOut: `${what} (--include adds one)` };
  const isSameButNoHook = (other: KubeObject): boolean =>
    nameOfObject(other) === nameOfObject(object) && hooksOf(other).length === 0;

  if (options.exclude.some((pattern) => isNamedBy(pattern, object))) return { leftOut: "what you excluded" };
  if (isBuiltIn(object) && isMadeByTheCluster(object, all)) return { leftOut: "objects that the cluster makes itself" };
  if (hooks.length > 0 && all.some(isSameButNoHook)) return { leftOut: "Helm hooks that duplicate another object" };
  if (isClusterScoped(object, all))
    return isOwn && HARMLESS_CLUSTER_KINDS.test(kind)
      ? { part: "cluster-wide" }
      : { leftOut: "cluster-scoped objects" };
  if (governsOnlyEgress(object)) return { leftOut: "egress policies, because only --allow-egress may open egress" };
  if (ROUTING_KINDS.test(kind)) return { leftOut: "routes, so that it claims no host name and no outside traffic" };
  if (/Autoscaler$|^ScaledObject$/.test(kind))
    return { leftOut: "autoscalers, which would add or stop pods in a trial" };

  const runsPods = isBuiltIn(object) && POD_PATHS.has(kind) && kind !== "PodTemplate";
  const isHookOf = (event: string): boolean => hooks.includes(`pre-${event}`) || hooks.includes(`post-${event}`);
  const phase =
    (["pre-install", "post-install"] as const).find((name) => hooks.includes(name)) ??
    (appliedBy && isHookOf(appliedBy) ? "later" : undefined);
  if (!phase && other && ["upgrade", "rollback"].some(isHookOf))
    return { leftOut: "upgrade and rollback hooks, except where Helm would run them" };
  if (hooks.length > 0 && !phase) return ifIncluded(runsPods ? "post-install" : "setting", "non-install Helm hooks");
  if (phase && runsPods) return isOwn ? { part: phase } : ifIncluded(phase, "Helm hooks that could change real data");
  if (runsPods && kind.endsWith("Job")) return ifIncluded("workload", "Jobs and CronJobs");
  const part = runsPods ? "workload" : phase === "later" ? phase : "setting";
  return isBuiltIn(object) || isOwn ? { part } : ifIncluded(part, "custom resources, which can act outside the copy");
}
