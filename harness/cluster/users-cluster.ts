import { accessSync, constants, existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { quote } from "shell-quote";
import { EnvironmentError, InputError, messageOf } from "../basics/errors.js";
import { NEVER, sleep } from "../basics/wait.js";
import { apiOf, ApiUnreachable, describeApiError, hasStatus, withRetries, type Api } from "../kube/api.js";
import { OUTAGE_SECONDS, pauseMs, transientKindOf } from "../kube/outage.js";
import { requestJson } from "../kube/raw-api.js";
import { printable, show, suggest } from "../text/wording.js";
import { ON_USERS_CLUSTER, type Cluster } from "./cluster.js";
import { hashOf } from "./host/cache.js";
import { cannotWrite } from "./host/context.js";
import { STOCK_IMAGES } from "./images.js";

// At the first call a wrong address is likelier than an outage, and the user is waiting.
const FIRST_CONTACT = { retrySeconds: 0, silenceSeconds: 10 };

interface ContextOptions {
  context: string;
  /** The one node that may be drained. */
  node?: string;
}

/** The files that kubectl would read, in its order. */
export function kubeconfigFiles(): string[] {
  const listed = (process.env.KUBECONFIG ?? "").split(delimiter).filter(Boolean);
  return listed.length > 0 ? listed : [join(homedir(), ".kube", "config")];
}

/** kubectl skips a file that is missing or empty. A pipe has no size, and is read all the same. */
function hasContent(file: string): boolean {
  const stats = existsSync(file) && statSync(file);
  return stats && (stats.size > 0 || stats.isFIFO());
}

function readKubeconfig(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // The other lines of a YAML error quote the file, which may hold tokens.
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

/** Reads the kubeconfig again, in case its token has been replaced. One that is a pipe cannot be read twice. */
export function renewCredentials({ config }: Api): void {
  if (kubeconfigFiles().some((file) => existsSync(file) && statSync(file).isFIFO())) return;
  try {
    const fresh = configOfContext(config.currentContext);
    const user = fresh.getCurrentUser();
    if (!user || fresh.getCurrentCluster()?.server !== config.getCurrentCluster()?.server) return;
    // The user gets a new name, since the client caches a credential plugin's token by that name.
    const name = `${user.name} ${Date.now()}`;
    config.users = [{ ...user, name }];
    config.contexts = fresh.contexts.map((context) => ({ ...context, user: name }));
  } catch (error) {
    // Another program may be halfway through writing the file.
    if (!(error instanceof InputError)) throw error;
  }
}

async function checkAnswers(api: Api, context: string, signal: AbortSignal): Promise<void> {
  try {
    const ask = (client: Api): Promise<unknown> => requestJson(client, "/version", { signal });
    // A server that answers with a transient error is at the right address, so it gets the usual retries.
    await ask(withRetries(api, FIRST_CONTACT)).catch((error: unknown) => {
      if (error instanceof ApiUnreachable || !transientKindOf(error, api.outages)) throw error;
      return sleep(Math.min(pauseMs(error, 1), OUTAGE_SECONDS * 1000), signal).then(() => ask(api));
    });
  } catch (error) {
    signal.throwIfAborted();
    const where = `The cluster of the context ${show(context)}, at ${api.config.getCurrentCluster()?.server},`;
    const check = quote(["kubectl", "--context", context, "version"]);
    const message = hasStatus(error, 401)
      ? `${where} refuses its credentials (HTTP 401): they are wrong, expired or revoked.\nLog in again, and try: ${check}`
      : `${where} does not answer: ${(describeApiError(error) ?? messageOf(error)).trim()}\nTry: ${check}`;
    throw new EnvironmentError(message);
  }
}

/** The user's own cluster, for a command that only reads it. Nothing is written, so the home may be read-only. */
export async function connectReadOnly(
  { context, node }: ContextOptions,
  home: string,
  signal = NEVER,
): Promise<Cluster> {
  const config = configOfContext(context);
  const api = withRetries(apiOf(config), { signal });
  await checkAnswers(api, context, signal);
  const folder = join(home, "contexts", hashOf(config.getCurrentCluster()?.server));
  const commands = {
    kubectl: ["kubectl", "--context", context],
    cleanup: ["drainlab", "cleanup", "--context", context],
  };
  return { api, can: ON_USERS_CLUSTER, commands, podImages: STOCK_IMAGES, nodes: [], victim: node, folder };
}

/** The user's own cluster, with a folder for its journal. Nothing is created on it, and no kubeconfig is written. */
export async function connectUsersCluster(options: ContextOptions, home: string, signal = NEVER): Promise<Cluster> {
  const cluster = await connectReadOnly(options, home, signal);
  try {
    mkdirSync(cluster.folder, { recursive: true, mode: 0o700 });
    accessSync(cluster.folder, constants.W_OK);
  } catch (error) {
    throw cannotWrite(home, error);
  }
  return cluster;
}
