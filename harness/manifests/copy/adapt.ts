/** Changes an object so that it can run as a copy. No change affects how its pods stop, and the plan lists them. */
import type { V1PodSpec, V1ServiceSpec } from "@kubernetes/client-node";
import { isBuiltIn, mapsIn, podSpecOf, TEMPLATE, valueAt, type KubeObject } from "../../model/kubernetes/objects.js";
import { dropEgressRules } from "../egress/ways-out.js";
import type { TargetCluster } from "../pick/options.js";
import { adaptStorage, type NoteChange } from "./storage.js";

export { LOCAL_CLASS } from "./storage.js";

const HOSTNAME = "kubernetes.io/hostname";
const ON_EVERY_NODE = ["kubernetes.io/os", "kubernetes.io/arch"];
// With Argo CD's annotations, Argo CD would take the copy for its own and prune it.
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
export function adapt(original: KubeObject, cluster: TargetCluster, include: string[], note: NoteChange): KubeObject {
  const object = structuredClone(original);
  const { name, generateName, labels, annotations } = object.metadata;
  object.metadata = { name, generateName: name ? undefined : generateName, labels, annotations };
  delete object.status;
  adaptStorage(object, cluster, include, note);
  if (dropEgressRules(object)) note("the egress rules are removed, because only --allow-egress may open egress");
  dropKeys(annotations, (key) => OF_THE_ORIGINAL.test(key));
  if (!isBuiltIn(object)) return object;

  if (object.kind === "Service") adaptService(object, cluster, note);
  // DNS controllers, cloud balancers, mesh catalogues and the tools that copy Secrets elsewhere all go by annotations.
  const mayPublish = !cluster.isOwn && ["Service", "Secret", "ConfigMap"].includes(object.kind);
  if (mayPublish && dropKeys(annotations, (key) => !HARMLESS_ANNOTATIONS.test(key)))
    note("annotations are removed, because they could publish the copy");
  // The cluster fills in the token for the new service account.
  if (object.type === "kubernetes.io/service-account-token") delete object.data;
  const podAnnotations = valueAt(object, ...TEMPLATE, "metadata", "annotations") as object;
  if (!cluster.isOwn && dropKeys(podAnnotations, (key) => key.startsWith("consul.hashicorp.com/")))
    note("Consul annotations are removed, because they would register the copy beside the original");
  if (object.kind === "ServiceAccount") delete object.secrets;
  if (object.kind === "Job")
    for (const [map] of mapsIn(object.spec)) dropKeys(map, (key) => key.endsWith("controller-uid"));
  const pod = podSpecOf(object);
  if (pod) adaptPod(pod, cluster, note);
  return object;
}

function adaptService({ spec: given }: KubeObject, { isOwn }: TargetCluster, note: NoteChange): void {
  const spec = given as V1ServiceSpec;
  if (spec.clusterIP !== "None") delete spec.clusterIP;
  delete spec.clusterIPs;
  if (isOwn) dropKeys(spec, (key) => key.startsWith("ipFamil"));
  const isOutward = spec.type === "NodePort" || spec.type === "LoadBalancer";
  if (isOutward) spec.type = "ClusterIP";
  for (const port of spec.ports ?? []) delete port.nodePort;
  if (dropKeys(spec, (key) => OUTWARD_FIELDS.test(key)) || isOutward)
    note("the type is ClusterIP, with no outside address");
  // All of the probe's connections would go to one pod, and could miss the one that stops.
  if (spec.sessionAffinity === "ClientIP") note("session affinity is turned off");
  dropKeys(spec, (key) => key.startsWith("sessionAffinity"));
}

function adaptPod(pod: V1PodSpec, { isOwn, keepsResourceRequests }: TargetCluster, note: NoteChange): void {
  for (const container of [...(pod.initContainers ?? []), ...pod.containers]) {
    for (const port of container.ports ?? [])
      if (dropKeys(port, (key) => key === "hostPort")) note("hostPort is removed");
    // Kubernetes uses a limit as the request if there is none, so the requests are set to 0 and not removed.
    if (!keepsResourceRequests && container.resources) container.resources.requests = { cpu: "0", memory: "0" };
    // A loaded image is on the nodes and in no registry.
    if (isOwn && container.imagePullPolicy !== "Never") container.imagePullPolicy = "IfNotPresent";
  }
  if (!keepsResourceRequests) note("the pods request no CPU or memory");
  if (!isOwn && pod.priorityClassName) note("the priority class is removed, so that no other pod is preempted");
  if (!isOwn) return void dropKeys(pod, (key) => key.startsWith("priority"));

  const wasPinned = [
    dropKeys(pod, (key) => key === "nodeName"),
    dropKeys(pod.nodeSelector, (key) => !ON_EVERY_NODE.includes(key)),
    dropKeys(pod.affinity, (key) => key === "nodeAffinity"),
  ];
  if (wasPinned.includes(true)) note("the pods may run on any worker, because drainlab's nodes lack your labels");
  for (const [map] of mapsIn([pod.affinity, pod.topologySpreadConstraints])) {
    if (typeof map.topologyKey !== "string" || map.topologyKey === HOSTNAME) continue;
    note(`each node counts as a separate ${map.topologyKey}`);
    map.topologyKey = HOSTNAME;
  }
  // The control plane takes no pods. Unless its taint is honoured, it would count as a domain that is always empty.
  const constraints = pod.topologySpreadConstraints?.map((it) => ({ nodeTaintsPolicy: "Honor", ...it }));
  const distinct = new Map(constraints?.map((it) => [`${it.topologyKey} ${it.whenUnsatisfiable}`, it]));
  if (constraints) pod.topologySpreadConstraints = [...distinct.values()];
}
