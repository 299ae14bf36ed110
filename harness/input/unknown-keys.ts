import { didYouMean, alternatives } from "../text/wording.js";

/** Each setting of a variant, with the words that Kubernetes and kubectl have for it. */
const SETTINGS = {
  replicas: ["replicaCount"],
  grace: [
    "terminationGracePeriodSeconds",
    "terminationGracePeriod",
    "gracePeriodSeconds",
    "gracePeriod",
    "graceSeconds",
  ],
  pid1: ["shareProcessNamespace", "command"],
  onSignal: [],
  lameDuck: [],
  preStop: ["lifecycle", "preStopHook"],
  priorityClass: ["priorityClassName"],
  budget: ["podDisruptionBudget", "pdb", "minAvailable"],
  shutdownTimeout: [],
};

/** Each key of `cluster`, with the words that kind and the kubelet have for it. */
const CLUSTER_KEYS = {
  kubernetes: ["kubernetes", "kubernetesVersion"],
  proxyMode: ["proxyMode", "kubeProxyMode"],
  workers: ["workers", "nodes"],
  shutdownGrace: ["shutdownGrace", "shutdownGracePeriod"],
  shutdownGraceCritical: ["shutdownGraceCritical", "shutdownGracePeriodCriticalPods"],
  kindConfig: ["kindConfig"],
  setup: ["setup"],
};

const PATCH_FIELDS = ["spec", "strategy", "maxSurge", "maxUnavailable", "minReadySeconds", "readinessProbe", "env"];

export function explainUnknownKey(key: string, known: readonly string[]): string {
  const word = key.toLowerCase().replace(/[-_]/g, "");
  const lookUp = (table: Record<string, string[]>): string | undefined =>
    Object.keys(table).find((name) => table[name]?.some((it) => it.toLowerCase() === word));
  const ofCluster = lookUp(CLUSTER_KEYS);
  if (ofCluster && known.includes(ofCluster)) return `unknown key; did you mean "${ofCluster}"?`;
  if (ofCluster) return `unknown key here; write it as "${ofCluster}" under the scenario's "cluster"`;
  const setting = Object.hasOwn(SETTINGS, key) ? key : lookUp(SETTINGS);
  const parent = ["set", "defaults"].find((name) => known.includes(name));
  if (setting && known.includes(setting)) return `unknown key; did you mean "${setting}"?`;
  if (setting && parent) return `unknown key here; write it as "${setting}" under "${parent}"`;
  if (PATCH_FIELDS.includes(key)) return `unknown key; other fields of the Deployment go in a variant's "patches"`;
  if (["rate", "baseline", "streams", "requests"].includes(key))
    return `unknown key here; it goes under the scenario's "traffic"`;
  if (/^[\w+-]+:\S/.test(key)) return "unknown key; put a space after the colon";
  return `unknown key${didYouMean(key, known) || `; expected ${alternatives(known)}`}`;
}
