/** Puts a copy's rules on the nodes of drainlab's cluster, reads what they refused, and removes them. */
import { readFile } from "node:fs/promises";
import { EnvironmentError } from "../../../basics/errors.js";
import { packageFile } from "../../../basics/package-files.js";
import { allEnded } from "../../../basics/wait.js";
import { runOnNode, type Cluster } from "../../../cluster/cluster.js";
import { readList, saveList } from "../../../cluster/journal/journal.js";
import { HIGHEST_TAG, rulesOf, tableOf, type NodeRules } from "./rules.js";

const JOURNAL = "egress.json";
const timeoutMs = 60_000;

const script = (name: string): Promise<string> => readFile(packageFile("images/egress", name), "utf8");
const quoted = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** The namespaces for which the nodes may have rules. */
export const confinedNamespaces = (cluster: Cluster): string[] => readList(cluster, JOURNAL);

/** Call this before `loadRules`. It returns the namespace's tag, counting down since programs use low DSCP values. */
export function announceConfinement(cluster: Cluster, namespace: string): number {
  const others = confinedNamespaces(cluster);
  if (others.length >= HIGHEST_TAG)
    throw new EnvironmentError(`The nodes' firewall keeps at most ${HIGHEST_TAG} copies apart. Lower --parallel.`);
  saveList(cluster, JOURNAL, [...others, namespace]);
  return HIGHEST_TAG - others.length;
}

export async function loadRules(
  cluster: Cluster,
  node: string,
  namespace: string,
  rules: NodeRules,
  signal: AbortSignal,
): Promise<void> {
  const words = [namespace, String(rules.tag), rulesOf(rules), await script("ptp.sh")];
  const input = `set -- ${words.map(quoted).join(" ")}\n${await script("confine.sh")}`;
  await runOnNode(cluster, node, ["sh", "-s"], { input, signal, timeoutMs });
}

/** Each `address:port` that a pod of the copy was refused. A node that is off is skipped. */
export async function readRefused(cluster: Cluster, tag: number): Promise<string[]> {
  const list = ["nft", "--numeric", "list", "set", "inet", tableOf(tag), "refused"];
  const listings = await Promise.all(
    cluster.nodes.map(({ name }) => runOnNode(cluster, name, list, { timeoutMs }).catch(() => "")),
  );
  const found = [...listings.join("\n").matchAll(/(\d+\.\d+\.\d+\.\d+) \. (\d+)/g)];
  return [...new Set(found.map(([, address, port]) => `${address}:${port}`))].sort();
}

/** Call this only once the copies' pods have gone, and with every node on. */
export async function removeFirewall(cluster: Cluster): Promise<void> {
  if (confinedNamespaces(cluster).length === 0) return;
  const input = await script("release.sh");
  await allEnded(cluster.nodes.map(({ name }) => runOnNode(cluster, name, ["sh", "-s"], { input, timeoutMs })));
  saveList(cluster, JOURNAL, []);
}
