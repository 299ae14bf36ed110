import type { Lease } from "../undo/lease.js";
import { connectApi, type Api } from "./api.js";
import type { CommandOptions } from "./command.js";
import { runEngine } from "./engine/engine.js";
import type { NodeImage, PodImages } from "./node-image/node-image.js";
import { folderOfState, type ClusterState } from "./state.js";

export const CONTROL_PLANE_LABEL = "node-role.kubernetes.io/control-plane";

/** What a run needs of any cluster. */
export interface Cluster {
  api: Api;
  podImages: PodImages;
  /** The worker that node disruptions befall. On a user's cluster there is one only if they name it. */
  victim: string | undefined;
  /** Holds the journals of what has to be undone. */
  folder: string;
  /** While a run is at work on a user's cluster. */
  lease?: Lease;
}

/** A kind cluster of drainlab's making, whose nodes it can enter, load images into and switch off. */
export interface OwnCluster extends Cluster {
  state: ClusterState;
  image: NodeImage;
  nodes: { name: string; isWorker: boolean; architecture: string | undefined }[];
}

export const isOwn = (cluster: Cluster): cluster is OwnCluster => "state" in cluster;

/** For what planning has refused on any other cluster. */
export function asOwn(cluster: Cluster): OwnCluster {
  if (isOwn(cluster)) return cluster;
  throw new Error("The nodes of a user's cluster are out of drainlab's reach");
}

export async function connectCluster(state: ClusterState, image: NodeImage): Promise<OwnCluster> {
  const api = connectApi(state.kubeconfig);
  const nodes = (await api.core.listNode()).items.map(({ metadata, status }) => ({
    name: metadata?.name ?? "",
    isWorker: metadata?.labels?.[CONTROL_PLANE_LABEL] === undefined,
    architecture: status?.nodeInfo?.architecture,
  }));
  // The controls take the workers from the first on, and a round that disrupts a node has one fewer.
  const victim = nodes.findLast(({ isWorker }) => isWorker)?.name;
  return { api, podImages: image.podImages, victim, folder: folderOfState(state), state, image, nodes };
}

/** The workers that drainlab may use as it likes, which a user's cluster has none of. */
export function workersOf(cluster: Cluster): string[] {
  return isOwn(cluster) ? cluster.nodes.filter(({ isWorker }) => isWorker).map(({ name }) => name) : [];
}

export function runOnNode(
  cluster: Cluster,
  node: string,
  command: string[],
  options?: CommandOptions,
): Promise<string> {
  return runEngine(asOwn(cluster).state.engine, ["exec", "--interactive", node, ...command], options);
}
