/** The nodes share one machine's cores, so the parts whose timing matters must get CPU before starting pods do. */
import type { KindCluster } from "../cluster/cluster.js";
import { askCommand } from "../cluster/host/command.js";
import type { Context } from "../cluster/host/context.js";
import { ignoreMissing, STRATEGIC_MERGE } from "../kube/api.js";

// An engine takes shares, and on cgroup v1 the first of these is four times the default. On cgroup v2 the runtime turns
// shares into a weight, and four times the default weight is the second for runc before 1.3.2, and the third after.
const FOUR_TIMES_THE_SHARES = ["4096", "10463", "5793"];
const FOUR_TIMES_THE_WEIGHT = { least: 360, most: 440 };

/** kube-proxy asks for no CPU, so on a busy machine it would be the first to starve, and its delay is the route lag. */
export async function reserveCpuForKubeProxy({ api }: KindCluster): Promise<void> {
  const containers = [{ name: "kube-proxy", resources: { requests: { cpu: "300m" } } }];
  const updateStrategy = { rollingUpdate: { maxUnavailable: "100%" } };
  const body = { spec: { updateStrategy, template: { spec: { containers } } } };
  await api.apps
    .patchNamespacedDaemonSet({ namespace: "kube-system", name: "kube-proxy", body }, STRATEGIC_MERGE)
    .catch(ignoreMissing);
}

/**
 * A pod's CPU request counts only within its node. As one node among equals, the control plane leaves the probe a
 * tenth of a core while the workers start pods. That is enough on a fast machine, but not on a slow one.
 */
export async function favourControlPlane({ state: { engine }, nodes }: KindCluster, context: Context): Promise<void> {
  const ask = (...args: string[]): Promise<string | undefined> =>
    askCommand(engine.client, args, { env: engine.env, signal: context.signal });

  async function favour(node: string): Promise<boolean> {
    for (const shares of FOUR_TIMES_THE_SHARES) {
      if ((await ask("update", "--cpu-shares", shares, node)) === undefined) return false;
      // cgroup v1 has no such file.
      const weight = await ask("exec", node, "cat", "/sys/fs/cgroup/cpu.weight");
      const { least, most } = FOUR_TIMES_THE_WEIGHT;
      if (weight === undefined || (Number(weight) >= least && Number(weight) <= most)) return true;
    }
    return false;
  }

  for (const { name } of nodes.filter(({ isWorker }) => !isWorker)) {
    if (await favour(name)) continue;
    context.note(`The engine did not give ${name} four times the CPU weight, so trials may more often be inconclusive`);
  }
}
