import { parse } from "yaml";
import type { ClusterFacts } from "../record/run-file.js";
import { ignoreMissing } from "./api.js";
import { workersOf, type Cluster } from "./cluster.js";
import { shutdownBudgetOf } from "./graceful-shutdown.js";
import { bringsOwnNetwork } from "./kind-config.js";

export async function describeCluster(cluster: Cluster, signal: AbortSignal): Promise<ClusterFacts> {
  const { api, state, image } = cluster;
  const nodes = (await api.core.listNode()).items;
  // A CNI can take kube-proxy's place.
  const proxy = await api.core
    .readNamespacedConfigMap({ namespace: "kube-system", name: "kube-proxy" })
    .catch(ignoreMissing);
  const proxyConfig = parse(proxy?.data?.["config.conf"] ?? "{}") as { mode?: string };
  return {
    kubernetesVersion: (await api.version.getCode()).gitVersion,
    runtime: nodes[0]?.status?.nodeInfo?.containerRuntimeVersion ?? "unknown",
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
