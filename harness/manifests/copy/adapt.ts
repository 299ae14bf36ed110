/** The changes that let an object run as a copy. None of them bears on how its pods stop, and each is told to the user. */
import type { V1PodSpec, V1ServiceSpec } from "@kubernetes/client-node";
import { isBuiltIn, mapsIn, podSpecOf, TEMPLATE, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { dropEgressRules } from "../egress/ways-out.js";
import type { Tell, TargetCluster } from "../pick/options.js";
import { adaptStorage } from "./storage.js";

export { LOCAL_CLASS } from "./storage.js";

const HOSTNAME = "kubernetes.io/hostname";
const ON_EVERY_NODE = ["kubernetes.io/os", "kubernetes.io/arch"];
// With those of Argo CD, it would take the copy for its own and prune it.
const OF_THE_ORIGINAL =
  /^(kubectl\.kubernetes\.io\/last-applied|deployment\.kubernetes\.io\/|(pv|volume(\.beta)?)\.kubernetes\.io\/|argocd\.argoproj\.io\/|.*service-account\.uid)/;
const HARMLESS_ANNOTATIONS = /^(service\.kubernetes\.io\/topology|kubernetes\.io\/service-account\.name|helm\.sh\/)/;
const OUTWARD_FIELDS =
  /^(externalIPs|externalTrafficPolicy|healthCheckNodePort|loadBalancer\w+|allocateLoadBalancer\w+)$/;

function dropKeys(map: object | null | undefined, test: (key: string) => boolean): boolean {
  const keys = Object.keys(map ?? {}).filter(test);
  for (const key of keys) delete (map as Record<string, unknown>)[key];
  return keys.length > 0;
}

/** Returns a new object, without what the API server sets. */
export function adapt(original: KubeObject, targetCluster: TargetCluster, include: string[], tell: Tell): KubeObject {
  const object = structuredClone(original);
  const { name, generateName, labels, annotations } = object.metadata;
  object.metadata = { name, generateName: name ? undefined : generateName, labels, annotations };
  delete object.status;
  adaptStorage(object, targetCluster, include, tell);
  if (dropEgressRules(object)) tell("has no egress rules, since only --allow-egress opens a way out");
  dropKeys(annotations, (key) => OF_THE_ORIGINAL.test(key));
  if (!isBuiltIn(object)) return object;

  if (object.kind === "Service") adaptService(object, targetCluster, tell);
  // DNS controllers, cloud balancers, mesh catalogues and the tools that copy Secrets elsewhere all go by annotations.
  const mayPublish = !targetCluster.isOwn && ["Service", "Secret", "ConfigMap"].includes(object.kind);
  if (mayPublish && dropKeys(annotations, (key) => !HARMLESS_ANNOTATIONS.test(key)))
    tell("has no annotations, which could publish it");
  // The cluster fills it in for the new account.
  if (object.type === "kubernetes.io/service-account-token") delete object.data;
  if (
    !targetCluster.isOwn &&
    dropKeys(valueAt(object, ...TEMPLATE, "metadata", "annotations") as object, (key) =>
      key.startsWith("consul.hashicorp.com/"),
    )
  )
    tell("has no Consul annotations, which would register it beside the original");
  if (object.kind === "ServiceAccount") delete object.secrets;
  if (object.kind === "Job")
    for (const [map] of mapsIn(object.spec)) dropKeys(map, (key) => key.endsWith("controller-uid"));
  const pod = podSpecOf(object);
  if (pod) adaptPod(pod, targetCluster, tell);
  return object;
}

function adaptService({ spec: given }: KubeObject, { isOwn }: TargetCluster, tell: Tell): void {
  const spec = given as V1ServiceSpec;
  if (spec.clusterIP !== "None") delete spec.clusterIP;
  delete spec.clusterIPs;
  if (isOwn) dropKeys(spec, (key) => key.startsWith("ipFamil"));
  const isOutward = spec.type === "NodePort" || spec.type === "LoadBalancer";
  if (isOutward) spec.type = "ClusterIP";
  for (const port of spec.ports ?? []) delete port.nodePort;
  if (dropKeys(spec, (key) => OUTWARD_FIELDS.test(key)) || isOutward)
    tell("is a ClusterIP Service, with no outside address");
  // All of the probe's connections would go to one pod, and could miss the one that stops.
  if (spec.sessionAffinity === "ClientIP") tell("has no session affinity");
  dropKeys(spec, (key) => key.startsWith("sessionAffinity"));
}

function adaptPod(pod: V1PodSpec, { isOwn, keepsResourceRequests }: TargetCluster, tell: Tell): void {
  for (const container of [...(pod.initContainers ?? []), ...pod.containers]) {
    for (const port of container.ports ?? []) if (dropKeys(port, (key) => key === "hostPort")) tell("has no hostPort");
    // A limit with no request is a request too.
    if (!keepsResourceRequests && container.resources) container.resources.requests = { cpu: "0", memory: "0" };
    // A loaded image is on the nodes and in no registry.
    if (isOwn && container.imagePullPolicy !== "Never") container.imagePullPolicy = "IfNotPresent";
  }
  if (!keepsResourceRequests) tell("requests no CPU or memory");
  if (!isOwn && pod.priorityClassName) tell("has no priority, with which it could preempt other pods");
  if (!isOwn) return void dropKeys(pod, (key) => key.startsWith("priority"));

  const hadPlace = [
    dropKeys(pod, (key) => key === "nodeName"),
    dropKeys(pod.nodeSelector, (key) => !ON_EVERY_NODE.includes(key)),
    dropKeys(pod.affinity, (key) => key === "nodeAffinity"),
  ];
  if (hadPlace.includes(true)) tell("may run on any worker, since these have none of your nodes' labels");
  for (const [map] of mapsIn([pod.affinity, pod.topologySpreadConstraints])) {
    if (typeof map.topologyKey !== "string" || map.topologyKey === HOSTNAME) continue;
    tell(`takes each node for one ${map.topologyKey}`);
    map.topologyKey = HOSTNAME;
  }
  const constraints = pod.topologySpreadConstraints?.map((constraint) => {
    // The control plane takes no pods, and would count as a place that is for ever empty.
    return [
      `${constraint.topologyKey} ${constraint.whenUnsatisfiable}`,
      { nodeTaintsPolicy: "Honor", ...constraint },
    ] as const;
  });
  if (constraints) pod.topologySpreadConstraints = [...new Map(constraints).values()];
}
