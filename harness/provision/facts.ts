import { parse } from "yaml";
import { isKindCluster, workersOf, type Cluster } from "../cluster/cluster.js";
import { shutdownBudgetOf } from "../cluster/nodes/graceful-shutdown.js";
import { hasStatus, ignoreMissing } from "../kube/api.js";
import type { ClusterFacts } from "../model/run-facts.js";
import { bringsOwnNetwork } from "./kind-config.js";

const UNKNOWN = "unknown";
// We cannot measure a user's machines, so this stands for the process of one probe, which limits a round there.
const CORES_ASSUMED = 2;

/** A fact that we may not read stays unknown, since no verdict depends on it. */
async function describeUsersCluster({ api }: Cluster): Promise<ClusterFacts> {
  const nodes = await api.core.listNode().catch((error: unknown) => {
    if (!hasStatus(error, 403)) throw error;
  });
  return {
    context: api.config.currentContext,
    kubernetesVersion: (await api.version.getCode()).gitVersion,
    runtime: nodes?.items[0]?.status?.nodeInfo?.containerRuntimeVersion ?? UNKNOWN,
    proxyMode: UNKNOWN,
    cni: UNKNOWN,
    engine: UNKNOWN,
    nodeImage: UNKNOWN,
    nodes: nodes?.items.length ?? 0,
    cores: CORES_ASSUMED,
  };
}

export async function describeCluster(cluster: Cluster, signal: AbortSignal): Promise<ClusterFacts> {
  if (!isKindCluster(cluster)) return describeUsersCluster(cluster);
  const { api, state, image } = cluster;
  const nodes = (await api.core.listNode()).items;
  // A CNI can take kube-proxy's place.
  const proxy = await api.core
    .readNamespacedConfigMap({ namespace: "kube-system", name: "kube-proxy" })
    .catch(ignoreMissing);
  const proxyConfig = parse(proxy?.data?.["config.conf"] ?? "{}") as { mode?: string };
  return {
    kubernetesVersion: (await api.version.getCode()).gitVersion,
    runtime: nodes[0]?.status?.nodeInfo?.containerRuntimeVersion ?? UNKNOWN,
    proxyMode: proxy ? proxyConfig.mode || "iptables" : "none",
    cni: bringsOwnNetwork(state.spec) ? "from the set-up commands" : image.cni,
    engine: state.engine.kind,
    nodeImage: image.name,
    nodes: nodes.length,
    // kind's nodes all share the engine's cores, and each reports all of them.
    cores: Number(nodes[0]?.status?.capacity?.cpu ?? 1),
    ...(await shutdownBudgetOf(cluster, workersOf(cluster).at(-1) ?? "", signal)),
  };
}
