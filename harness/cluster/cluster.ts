import { parse } from "yaml";
import type { ClusterFacts } from "../record/run-file.js";
import { connectApi, type Api } from "./api.js";
import type { CommandOptions } from "./command.js";
import { runEngine } from "./engine/engine.js";
import type { NodeImage } from "./node-image/node-image.js";
import type { ClusterState } from "./state.js";

export const CONTROL_PLANE_LABEL = "node-role.kubernetes.io/control-plane";

export interface Cluster {
  state: ClusterState;
  image: NodeImage;
  api: Api;
  nodes: { name: string; isWorker: boolean }[];
}

export async function connectCluster(state: ClusterState, image: NodeImage): Promise<Cluster> {
  const api = connectApi(state.kubeconfig);
  const nodes = (await api.core.listNode()).items.map(({ metadata }) => ({
    name: metadata?.name ?? "",
    isWorker: metadata?.labels?.[CONTROL_PLANE_LABEL] === undefined,
  }));
  return { state, image, api, nodes };
}

export function runOnNode(
  cluster: Cluster,
  node: string,
  command: string[],
  options?: CommandOptions,
): Promise<string> {
  return runEngine(cluster.state.engine, ["exec", "--interactive", node, ...command], options);
}

export async function describeCluster({ api, state, image }: Cluster): Promise<ClusterFacts> {
  const nodes = (await api.core.listNode()).items;
  const proxy = await api.core.readNamespacedConfigMap({ namespace: "kube-system", name: "kube-proxy" });
  const proxyConfig = parse(proxy.data?.["config.conf"] ?? "{}") as { mode?: string };
  return {
    kubernetesVersion: (await api.version.getCode()).gitVersion,
    runtime: nodes[0]?.status?.nodeInfo?.containerRuntimeVersion ?? "unknown",
    proxyMode: proxyConfig.mode || "iptables",
    cni: image.cni,
    engine: state.engine.kind,
    nodeImage: image.name,
    nodes: nodes.length,
    // kind's nodes all share the engine's cores, and each reports all of them.
    cores: Number(nodes[0]?.status?.capacity?.cpu ?? 1),
  };
}
