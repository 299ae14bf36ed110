import { execa } from "execa";
import which from "which";
import type { Engine } from "../../cluster/host/engine.js";
import { readDockerInfo, readPodmanInfo, type EngineInfo } from "./info.js";
import { signOfDocker, signOfPodman } from "./installed.js";

/** A Docker or Podman that drainlab did not start. */
export interface RunningEngine extends EngineInfo {
  engine: Engine;
}

export interface NoEngine {
  /** For each kind, why it does not answer. */
  absent: string[];
  /** Whether an engine is installed even so. It may be stopped, slow, or closed to this user. */
  isInstalled: boolean;
}

export interface AskOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

const ANSWER_TIMEOUT_MS = 20_000;

const ENGINES = [
  {
    kind: "docker",
    // Podman can be installed under the name docker.
    banner: "Docker version",
    readInfo: readDockerInfo,
    variables: ["DOCKER_HOST", "DOCKER_CONTEXT"],
  },
  {
    kind: "podman",
    banner: "podman",
    readInfo: readPodmanInfo,
    variables: ["CONTAINER_HOST", "CONTAINER_CONNECTION"],
  },
] as const;

class TooSlow extends Error {}

/** The client's answer, or undefined if it fails. Unlike `askCommand`, it tells slowness from failure. */
async function ask(client: string, args: string[], options: AskOptions): Promise<string | undefined> {
  const { signal, timeoutMs = ANSWER_TIMEOUT_MS } = options;
  signal?.throwIfAborted();
  const child = execa(client, args, { stdin: "ignore", reject: false, detached: true });
  let isLate = false;
  // This kills the whole group, since a plugin or a wrapper's child would hold the output open.
  const end = (): void => {
    try {
      if (child.pid !== undefined) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  };
  const timer = setTimeout(() => ((isLate = true), end()), timeoutMs);
  signal?.addEventListener("abort", end);
  const { failed, stdout } = await child;
  clearTimeout(timer);
  signal?.removeEventListener("abort", end);
  signal?.throwIfAborted();
  if (isLate) throw new TooSlow(`${args[0]}\` gave no answer in ${timeoutMs / 1000} s`);
  return failed ? undefined : stdout;
}

async function signOf(kind: string, client: string | null, options: AskOptions): Promise<string | undefined> {
  const { DOCKER_HOST, DOCKER_CONTEXT, CONTAINER_HOST, CONTAINER_CONNECTION } = process.env;
  if (!client) return kind === "docker" ? signOfDocker(DOCKER_HOST) : undefined;
  if (kind === "docker") {
    const inContext = await ask(client, ["context", "inspect", "--format", "{{.Endpoints.docker.Host}}"], options);
    return signOfDocker(DOCKER_HOST || inContext || DOCKER_CONTEXT);
  }
  return (
    signOfPodman(client, Boolean(CONTAINER_HOST || CONTAINER_CONNECTION)) ??
    signOfPodman(client, Boolean(await ask(client, ["system", "connection", "list", "--quiet"], options)))
  );
}

async function lookFor(known: (typeof ENGINES)[number], options: AskOptions): Promise<RunningEngine | NoEngine> {
  const { kind, banner, readInfo, variables } = known;
  const client = await which(kind, { nothrow: true });
  const says = client ? await ask(client, ["--version"], options) : undefined;
  const isClient = says?.startsWith(banner);
  if (!isClient && says?.startsWith("podman") && !(await which("podman", { nothrow: true })))
    return { absent: [`${client} is Podman, which drainlab needs on PATH as podman`], isInstalled: true };
  const answer = client && isClient ? await ask(client, ["info", "--format", "{{json .}}"], options) : undefined;
  const info = answer ? readInfo(answer) : undefined;
  if (client && info?.version) {
    // A builder other than the engine's own would keep the node image to itself.
    const env: Record<string, string> = { KIND_EXPERIMENTAL_PROVIDER: kind, BUILDX_BUILDER: "" };
    for (const name of variables) if (process.env[name]) env[name] = process.env[name];
    return { engine: { kind, client, env }, ...info };
  }

  const sign = await signOf(kind, client, options);
  let reason = `${kind} is not installed${sign ? ` as a working client on PATH, but its engine is (${sign})` : ""}`;
  if (isClient) {
    reason = sign
      ? `${kind} is installed (${sign}), but \`${kind} info\` fails: it is not running, or this user may not use it`
      : `${kind} is only a client: its engine is not installed`;
  }
  return { absent: [reason], isInstalled: sign !== undefined };
}

/** The first engine that answers, or for each kind why it does not. */
export async function findRunningEngine(options: AskOptions = {}): Promise<RunningEngine | NoEngine> {
  const none: NoEngine = { absent: [], isInstalled: false };
  for (const known of ENGINES) {
    const found = await lookFor(known, options).catch((error: unknown): NoEngine => {
      if (!(error instanceof TooSlow)) throw error;
      // A client with no engine fails at once, so a slow one has an engine.
      return { absent: [`${known.kind} is installed, but \`${known.kind} ${error.message}`], isInstalled: true };
    });
    if ("engine" in found) return found;
    none.absent.push(...found.absent);
    none.isInstalled ||= found.isInstalled;
  }
  return none;
}
