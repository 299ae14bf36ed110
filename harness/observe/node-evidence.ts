import type { V1Node } from "@kubernetes/client-node";
import which from "which";
import { EnvironmentError } from "../basics/errors.js";
import { isKindCluster, type Cluster } from "../cluster/cluster.js";
import { runEngine, type Engine } from "../cluster/host/engine.js";

const TIMEOUT_SECONDS = 10;
const CTR = ["ctr", "--namespace", "k8s.io"];

/** What maintainers ask for from a node, by the name of the file that keeps it. */
export const NODE_COMMANDS = {
  "kubelet.log": ["journalctl", "-u", "kubelet", "--no-pager", "--utc", "-n", "20000"],
  "containerd.log": ["journalctl", "-u", "containerd", "--no-pager", "--utc", "-n", "20000"],
  "containers.txt": [...CTR, "containers", "list"],
  "tasks.txt": [...CTR, "tasks", "list"],
  "processes.txt": ["ps", "-eo", "pid,ppid,stat,wchan:20,etime,args", "--forest"],
};

/** The engine in which a kind node runs, if this machine has it. */
export async function engineOf(cluster: Cluster, node: V1Node): Promise<Engine | undefined> {
  if (isKindCluster(cluster)) return cluster.state.engine;
  const [, kind, name] = /^kind:\/\/(docker|podman)\/[^/]+\/(\w[\w.-]*)$/.exec(node.spec?.providerID ?? "") ?? [];
  if ((kind !== "docker" && kind !== "podman") || name !== node.metadata?.name) return undefined;
  const client = await which(kind, { nothrow: true });
  return client ? { kind, client, env: {} } : undefined;
}

/** Returns the command's output or its failure, since a frozen runtime's silence is evidence too. */
export async function askNode(
  engine: Engine,
  node: string,
  command: string[],
  signal: AbortSignal,
): Promise<{ text: string; failed: boolean }> {
  // Ending the engine's client would leave the command hanging in the node.
  const args = ["exec", node, "timeout", "--verbose", "--kill-after=2", String(TIMEOUT_SECONDS), ...command];
  try {
    return { text: await runEngine(engine, args, { signal, timeoutMs: (TIMEOUT_SECONDS + 5) * 1000 }), failed: false };
  } catch (error) {
    if (error instanceof EnvironmentError) return { text: error.message, failed: true };
    throw error;
  }
}
