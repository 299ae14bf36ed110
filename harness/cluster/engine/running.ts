import which from "which";
import { askCommand } from "../command.js";
import type { Engine } from "./engine.js";

/** A Docker or Podman that drainlab did not start. */
export interface RunningEngine {
  engine: Engine;
  version: string;
  memoryBytes: number;
  /** Where it keeps images and containers. In a virtual machine, that is no folder of this host. */
  dataFolder: string;
}

const ENGINES = [
  {
    kind: "docker",
    // Podman can be installed under the name docker.
    banner: "Docker version",
    facts: "{{.ServerVersion}}\n{{.MemTotal}}\n{{.DockerRootDir}}",
    variables: ["DOCKER_HOST", "DOCKER_CONTEXT"],
  },
  {
    kind: "podman",
    banner: "podman",
    facts: "{{.Version.Version}}\n{{.Host.MemTotal}}\n{{.Store.GraphRoot}}",
    variables: ["CONTAINER_HOST", "CONTAINER_CONNECTION"],
  },
] as const;

/** The first engine that answers, or for each kind why it does not. */
export async function findRunningEngine(): Promise<RunningEngine | { absent: string[] }> {
  const absent: string[] = [];
  for (const { kind, banner, facts, variables } of ENGINES) {
    const client = await which(kind, { nothrow: true });
    if (!client || !(await askCommand(client, ["--version"]))?.startsWith(banner)) {
      absent.push(`${kind} is not installed`);
      continue;
    }
    const [version, memory, dataFolder] = (await askCommand(client, ["info", "--format", facts]))?.split("\n") ?? [];
    if (!version || !dataFolder) {
      absent.push(`${kind} is installed, but \`${kind} info\` fails: it is not running, or this user may not use it`);
      continue;
    }
    // A builder other than the engine's own would keep the node image to itself.
    const env: Record<string, string> = { KIND_EXPERIMENTAL_PROVIDER: kind, BUILDX_BUILDER: "" };
    for (const name of variables) if (process.env[name]) env[name] = process.env[name];
    return { engine: { kind, client, env }, version, memoryBytes: Number(memory), dataFolder };
  }
  return { absent };
}
