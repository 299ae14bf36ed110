/** The nodes share one machine's cores, so the parts whose timing matters must get CPU before starting pods do. */
import type { KindCluster } from "../cluster/cluster.js";
import { askCommand } from "../cluster/host/command.js";
import type { Context } from "../cluster/host/context.js";
import { ignoreMissing, STRATEGIC_MERGE } from "../kube/api.js";

// This is four times a container's default.
const CONTROL_PLANE_CPU_SHARES = "4096";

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
  for (const { name } of nodes.filter(({ isWorker }) => !isWorker)) {
    const update = ["update", "--cpu-shares", CONTROL_PLANE_CPU_SHARES, name];
    if ((await askCommand(engine.client, update, { env: engine.env, signal: context.signal })) === undefined)
      context.note(`The engine did not give ${name} more CPU weight, so trials may more often be inconclusive`);
  }
}
