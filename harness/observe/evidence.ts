import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { V1Node } from "@kubernetes/client-node";
import { EnvironmentError, InputError, causeOf } from "../basics/errors.js";
import type { Cluster } from "../cluster/cluster.js";
import { CAPTURE } from "../explain/dump/shapes.js";
import { namespaceOf, timeText, type PodObjects } from "../explain/objects.js";
import { secretsOf } from "../manifests/read/secrets.js";
import { redactorFor, type Redactor } from "../secrets/redact.js";
import { printable } from "../text/wording.js";
import { askNode, engineOf, NODE_COMMANDS } from "./node-evidence.js";
import { withoutSecrets } from "./saved-objects.js";

/** Refuses a folder that has files, since earlier evidence may be all that is left of an incident. */
export async function checkUnused(folder: string): Promise<void> {
  const cause = await readdir(folder).then(
    (entries) => entries.length > 0 && "is not empty; name a new folder, since evidence is never overwritten",
    (error: NodeJS.ErrnoException) =>
      error.code !== "ENOENT" && (error.code === "ENOTDIR" ? "is not a folder" : `cannot be used: ${causeOf(error)}`),
  );
  if (cause) throw new InputError([printable(`--save: ${folder} ${cause}`)]);
}

async function save(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await writeFile(file, `${text}\n`, { flag: "wx", mode: 0o600 });
  } catch (error) {
    throw new EnvironmentError(printable(`--save: cannot write ${file}: ${causeOf(error)}`));
  }
}

/** Returns notes on what is missing. */
async function saveNodes(
  folder: string,
  cluster: Cluster,
  nodes: V1Node[],
  redact: Redactor,
  signal: AbortSignal,
): Promise<string[]> {
  const notes: string[] = [];
  const outOfReach: string[] = [];
  for (const node of nodes) {
    const name = node.metadata?.name ?? "";
    const engine = await engineOf(cluster, node);
    if (!engine) {
      outOfReach.push(name);
      continue;
    }
    const failures = await Promise.all(
      Object.entries(NODE_COMMANDS).map(async ([file, command]) => {
        const { text, failed } = await askNode(engine, name, command, signal);
        await save(join(folder, "nodes", name, file), redact(text));
        return failed ? [file] : [];
      }),
    );
    const failed = failures.flat().join(", ");
    if (failed) notes.push(`On ${name}, these hold only how their command failed or timed out: ${failed}.`);
  }
  if (outOfReach.length === 0) return notes;
  return [
    ...notes,
    `For the kubelet's journal and the runtime's state, run these on ${outOfReach.join(", ")}:`,
    ...Object.entries(NODE_COMMANDS).map(([file, words]) => `timeout 10 ${words.join(" ")} > ${file}`),
  ];
}

/** Writes files that `explain -f` reads back to the same answer. Returns notes on what is missing. */
export async function saveEvidence(
  folder: string,
  cluster: Cluster,
  objects: PodObjects[],
  { atMs, signal }: { atMs: number; signal: AbortSignal },
): Promise<string[]> {
  const nodes = [...new Set(objects.flatMap(({ node }) => (typeof node === "object" ? node : [])))];
  const listOf = (kind: string, items: object[]): object => ({
    apiVersion: "v1",
    kind: "List",
    items: items.map((item) => ({ apiVersion: "v1", kind, ...item })),
  });
  const pods = objects.map(({ pod }) => pod);
  const redact = redactorFor(secretsOf(pods));
  const events = objects.flatMap((it) => it.events ?? []);
  const files = {
    "pods.json": listOf("Pod", pods),
    "nodes.json": listOf("Node", nodes),
    "events.json": listOf("Event", events),
    "capture.json": {
      ...CAPTURE,
      at: timeText(atMs),
      goneNodes: [...new Set(objects.filter(({ node }) => node === "gone").map(({ pod }) => pod.spec?.nodeName))],
      eventsReadIn: [...new Set(objects.filter((it) => it.events).map(({ pod }) => namespaceOf(pod)))],
    },
  };
  for (const [file, content] of Object.entries(files))
    await save(join(folder, file), JSON.stringify(content, withoutSecrets(redact), 2));
  return saveNodes(folder, cluster, nodes, redact, signal);
}
