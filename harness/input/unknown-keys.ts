import { didYouMean, alternatives } from "../text/wording.js";

const SETTING_NAMES = [
  "replicas",
  "grace",
  "pid1",
  "onSignal",
  "lameDuck",
  "preStop",
  "priorityClass",
  "budget",
  "shutdownTimeout",
];
const PATCH_FIELDS = ["spec", "strategy", "maxSurge", "maxUnavailable", "minReadySeconds", "readinessProbe", "env"];

/** Kubernetes' and kubectl's words for what is a setting here, in lower case with no dashes. */
const KUBERNETES_WORDS = new Map([
  ["terminationgraceperiodseconds", "grace"],
  ["terminationgraceperiod", "grace"],
  ["graceperiodseconds", "grace"],
  ["graceperiod", "grace"],
  ["graceseconds", "grace"],
  ["lifecycle", "preStop"],
  ["prestophook", "preStop"],
  ["replicacount", "replicas"],
  ["shareprocessnamespace", "pid1"],
  ["priorityclassname", "priorityClass"],
  ["poddisruptionbudget", "budget"],
  ["pdb", "budget"],
  ["minavailable", "budget"],
  ["command", "pid1"],
]);

/** The same for the keys of `cluster`, with kind's and the kubelet's words. */
const CLUSTER_WORDS = new Map([
  ["kubernetes", "kubernetes"],
  ["kubernetesversion", "kubernetes"],
  ["proxymode", "proxyMode"],
  ["kubeproxymode", "proxyMode"],
  ["workers", "workers"],
  ["nodes", "workers"],
  ["shutdowngrace", "shutdownGrace"],
  ["shutdowngraceperiod", "shutdownGrace"],
  ["shutdowngracecritical", "shutdownGraceCritical"],
  ["shutdowngraceperiodcriticalpods", "shutdownGraceCritical"],
  ["kindconfig", "kindConfig"],
  ["setup", "setup"],
]);

export function explainUnknownKey(key: string, known: readonly string[]): string {
  const word = key.toLowerCase().replace(/[-_]/g, "");
  const ofCluster = CLUSTER_WORDS.get(word);
  if (ofCluster && known.includes(ofCluster)) return `unknown key; did you mean "${ofCluster}"?`;
  if (ofCluster) return `unknown key here; write it as "${ofCluster}" under the scenario's "cluster"`;
  const setting = SETTING_NAMES.includes(key) ? key : KUBERNETES_WORDS.get(word);
  const home = ["set", "defaults"].find((name) => known.includes(name));
  if (setting && known.includes(setting)) return `unknown key; did you mean "${setting}"?`;
  if (setting && home) return `unknown key here; write it as "${setting}" under "${home}"`;
  if (PATCH_FIELDS.includes(key)) return `unknown key; other fields of the Deployment go in a variant's "patches"`;
  if (["rate", "baseline", "streams", "requests"].includes(key))
    return `unknown key here; it goes under the scenario's "traffic"`;
  if (/^[\w+-]+:\S/.test(key)) return "unknown key; put a space after the colon";
  return `unknown key${didYouMean(key, known) || `; expected ${alternatives(known)}`}`;
}
