import { EnvironmentError } from "../../basics/errors.js";
import { waitFor } from "../../basics/wait.js";
import { runOnEngine, runOnNode, type Cluster } from "../../cluster/cluster.js";
import { announceChange, forgetChange, type ChangeOf } from "../../cluster/journal/journal.js";
import { waitUntilRejoined } from "../../cluster/nodes/rejoin.js";

const timeoutMs = 120_000;

const engine = (cluster: Cluster, ...args: string[]): Promise<string> => runOnEngine(cluster, args, { timeoutMs });

const inspect = (cluster: Cluster, node: string, format: string): Promise<string> =>
  engine(cluster, "container", "inspect", "--format", format, node);

const isOff = async (cluster: Cluster, node: string): Promise<boolean> =>
  (await inspect(cluster, node, "{{.State.Running}}")) === "false";

/** Turns off the node's restart policy, under which the engine would start it again at once. */
export async function letNodeStayOff(cluster: Cluster, node: string): Promise<void> {
  const policy = await inspect(cluster, node, "{{json .HostConfig.RestartPolicy}}");
  const { Name, MaximumRetryCount } = JSON.parse(policy) as { Name: string; MaximumRetryCount: number };
  const restartPolicy = MaximumRetryCount > 0 ? `${Name}:${MaximumRetryCount}` : Name || "no";
  announceChange(cluster, { kind: "power", node, restartPolicy });
  if (restartPolicy !== "no") await engine(cluster, "update", "--restart=no", node);
}

/** This goes through logind, which waits for the kubelet's inhibitor lock. Stopping the container would bypass that. */
export async function beginShutdown(cluster: Cluster, node: string): Promise<void> {
  const command = ["systemctl", "--no-block", "poweroff"];
  await runOnNode(cluster, node, command, { timeoutMs }).catch(async (error: unknown) => {
    // With no pod to wait for, the node can be off before systemctl returns.
    if (!(await waitUntilOff(cluster, node, 5))) throw error;
  });
}

export async function cutPower(cluster: Cluster, node: string): Promise<void> {
  await engine(cluster, "kill", node).catch(async (error: unknown) => {
    if (!(await isOff(cluster, node))) throw error;
  });
}

export async function waitUntilOff(
  cluster: Cluster,
  node: string,
  seconds: number,
  signal?: AbortSignal,
): Promise<boolean> {
  return (await waitFor(() => isOff(cluster, node), { timeoutMs: seconds * 1000, intervalMs: 250, signal })) ?? false;
}

export async function powerOn(cluster: Cluster, change: ChangeOf<"power">, signal: AbortSignal): Promise<void> {
  const { node, restartPolicy } = change;
  // A node that still runs may be partway through its shutdown, and would go off after we had counted it as restored.
  if (!change.restarted) {
    await cutPower(cluster, node);
    if (!(await waitUntilOff(cluster, node, 60))) throw new EnvironmentError(`The node ${node} does not stop.`);
  }
  if (restartPolicy !== "no") await engine(cluster, "update", `--restart=${restartPolicy}`, node);
  await engine(cluster, "start", node);
  announceChange(cluster, { ...change, restarted: true });
  const startedAt = new Date(JSON.parse(await inspect(cluster, node, "{{json .State.StartedAt}}")) as string);
  await waitUntilRejoined(cluster, node, startedAt, signal);
  forgetChange(cluster, change);
}
