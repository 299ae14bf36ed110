import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { EnvironmentError, InputError, messageOf } from "../errors.js";
import { printable, show, suggest } from "../scenario/wording.js";
import { apiOf, describeApiError } from "./api.js";
import { hashOf } from "./cache.js";
import type { Cluster } from "./cluster.js";
import { STOCK_IMAGES } from "./node-image/node-image.js";

export interface Borrowing {
  context: string;
  /** The one node that may be drained. */
  node?: string;
}

/** The files that kubectl would read, in its order. */
export function kubeconfigFiles(): string[] {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed : [join(homedir(), ".kube", "config")];
}

/** kubectl passes over a file that is missing or empty. A pipe has no size. */
function hasContent(file: string): boolean {
  if (!existsSync(file)) return false;
  const stats = statSync(file);
  return stats.size > 0 || stats.isFIFO();
}

function readKubeconfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // The rest of a YAML error quotes the file, tokens and all.
    throw new InputError([printable(`${file}: is not a kubeconfig: ${messageOf(error).split("\n")[0]}`)]);
  }
  for (const { exec } of config.users as { exec?: { command: string } }[]) {
    if (exec?.command.includes("/")) exec.command = resolve(dirname(file), exec.command);
  }
  return config;
}

/** As in kubectl, the first file that has a name decides. The client's own merging refuses a name that comes twice. */
function configOfContext(name: string): KubeConfig {
  const files = kubeconfigFiles();
  const configs = files.filter(hasContent).map(readKubeconfig);
  const contexts = configs.flatMap((config) => config.contexts);
  const refuse = (cause: string): InputError => new InputError([printable(`--context: ${cause}`)]);
  const context = contexts.find((it) => it.name === name);
  if (!context) {
    const names = contexts.map((it) => it.name);
    throw refuse(`there is no context ${show(name)} in ${files.join(", ")}${suggest(name, names)}`);
  }
  const cluster = configs.flatMap((config) => config.clusters).find((it) => it.name === context.cluster);
  if (!cluster?.server.startsWith("https://")) throw refuse(`${show(name)} names no cluster with an https:// server`);
  const user = configs.flatMap((config) => config.users).find((it) => it.name === context.user);
  const config = new KubeConfig();
  config.loadFromOptions({ clusters: [cluster], users: user ? [user] : [], contexts: [context], currentContext: name });
  return config;
}

/** The user's own cluster. Nothing is created, and no kubeconfig is written. */
export async function borrowCluster({ context, node }: Borrowing, home: string): Promise<Cluster> {
  const config = configOfContext(context);
  const api = apiOf(config);
  await api.version.getCode().catch((error: unknown) => {
    const reason = (describeApiError(error) ?? messageOf(error)).trim();
    throw new EnvironmentError(
      `The cluster of the context ${show(context)} does not answer: ${reason}\nTry: kubectl --context ${context} version`,
    );
  });
  const folder = join(home, "contexts", hashOf(config.getCurrentCluster()?.server));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return { api, podImages: STOCK_IMAGES, victim: node, folder };
}
