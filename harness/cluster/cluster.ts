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

export function workersOf({ nodes }: Cluster): string[] {
  return nodes.filter(({ isWorker }) => isWorker).map(({ name }) => name);
}

export function runOnNode(
  cluster: Cluster,
  node: string,
  command: string[],
  options?: CommandOptions,
): Promise<string> {
  return runEngine(cluster.state.engine, ["exec", "--interactive", node, ...command], options);
}

export function probeNodeOf({ nodes }: Cluster): string {
  return nodes.find(({ isWorker }) => !isWorker)?.name ?? "";
}
