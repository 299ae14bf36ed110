/** Lists what the journals say is still on the cluster, with the commands that remove it. It makes no API call. */
import { quote } from "shell-quote";
import type { Cluster } from "../cluster.js";
import { describeChange, readJournal, type Change } from "./journal.js";
import { LEASES, readObjects, RUN_LABEL } from "./objects.js";

const PATH = /^\/(?:api|apis\/([^/]+))\/[^/]+\/(?:namespaces\/([^/]+)\/)?([^/]+)\/([^/]+)$/;

// `quote` puts a backslash before the `:` and `@` of a context's name, which no shell needs.
const lineOf = (words: string[]): string =>
  words.map((word) => (/^[\w@:/.=-]+$/.test(word) ? word : quote([word]))).join(" ");

export const kubectlFor = (cluster: Cluster, ...args: string[]): string =>
  lineOf([...cluster.commands.kubectl, ...args]);

function commandFor(cluster: Cluster, change: Change): string {
  if (change.kind === "cordon") return kubectlFor(cluster, "uncordon", change.node);
  if (change.kind === "taint") return kubectlFor(cluster, "taint", "node", change.node, `${change.key}-`);
  return "drainlab cleanup";
}

export function describeObject(cluster: Cluster, path: string): string {
  const [, group, namespace, plural = "", name = ""] = PATH.exec(path) ?? [];
  const resource = plural === "namespaces" ? "namespace" : [plural, group].filter(Boolean).join(".");
  const where = namespace === undefined ? [] : ["-n", namespace];
  return `${resource}/${name}: ${kubectlFor(cluster, ...where, "delete", resource, name, "--ignore-not-found")}`;
}

export function describeRemains(cluster: Cluster): string {
  const leases = readObjects(cluster, LEASES);
  const lines = [
    ...readJournal(cluster).map((change) => `${describeChange(change)}: ${commandFor(cluster, change)}`),
    // drainlab's own cluster has no other runs, so its namespaces are in no journal.
    ...(cluster.can.clearAnyRun
      ? [`any namespace of a run: ${kubectlFor(cluster, "delete", "namespace", "-l", RUN_LABEL)}`]
      : []),
    ...[...readObjects(cluster), ...leases].map(({ path }) => describeObject(cluster, path)),
  ];
  const [, , namespace] = PATH.exec(leases.at(-1)?.path ?? "") ?? [];
  const cleanup = [...cluster.commands.cleanup, ...(namespace === undefined ? [] : ["--probe-namespace", namespace])];
  return [...lines.map((line) => `  ${line}`), `To remove all of it: ${lineOf(cleanup)}`].join("\n");
}
