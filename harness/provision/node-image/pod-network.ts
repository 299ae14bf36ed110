import { EnvironmentError } from "../../basics/errors.js";
import { allEnded, waitFor } from "../../basics/wait.js";
import { runOnNode, type KindCluster } from "../../cluster/cluster.js";
import { bringsOwnNetwork } from "../kind-config.js";

interface NodeNetwork {
  name: string;
  address: string;
  podCidr: string;
}

/** Gives each node its CNI configuration, and a route to the pods of every other node. */
export async function connectPods(cluster: KindCluster, signal: AbortSignal): Promise<void> {
  if (bringsOwnNetwork(cluster.state.spec)) return;
  const nodes = await waitFor(() => networksOf(cluster), { timeoutMs: 120_000, signal });
  if (!nodes) throw new EnvironmentError("The nodes were given no pod addresses within two minutes.");
  const connected = nodes.map(async (node) => {
    const routes = nodes
      .filter((peer) => peer !== node)
      .map((peer) => `route replace ${peer.podCidr} via ${peer.address}\n`);
    await runOnNode(cluster, node.name, ["ip", "-batch", "-"], { input: routes.join(""), signal });
    const input = JSON.stringify(cniConfig(node.podCidr));
    await runOnNode(cluster, node.name, ["tee", "/etc/cni/net.d/10-drainlab.conflist"], { input, signal });
  });
  await allEnded(connected);
}

async function networksOf(cluster: KindCluster): Promise<NodeNetwork[] | undefined> {
  const networks = (await cluster.api.core.listNode()).items.map((node) => ({
    name: node.metadata?.name ?? "",
    address: node.status?.addresses?.find(({ type }) => type === "InternalIP")?.address ?? "",
    podCidr: node.spec?.podCIDR ?? "",
  }));
  return networks.every(({ address, podCidr }) => address && podCidr) ? networks : undefined;
}

function cniConfig(subnet: string): object {
  const ipam = { type: "host-local", ranges: [[{ subnet }]], routes: [{ dst: "0.0.0.0/0" }], dataDir: "/run/cni-ipam" };
  return {
    name: "drainlab",
    cniVersion: "0.3.1",
    plugins: [
      { type: "ptp", ipam },
      { type: "portmap", capabilities: { portMappings: true } },
    ],
  };
}
