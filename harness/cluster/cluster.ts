import { connectApi, type Api } from "../kube/api.js";
import type { OnDemandImage } from "../model/trial.js";
import type { CommandOptions } from "./host/command.js";
import type { Context } from "./host/context.js";
import { runEngine, type Engine } from "./host/engine.js";
import type { PodImages, NodeImageName } from "./images.js";
import { folderOfState, type ClusterState } from "./state.js";

export const CONTROL_PLANE_LABEL = "node-role.kubernetes.io/control-plane";

/** What drainlab can do on a cluster. */
export interface Capabilities {
  /** Watch the nodes, run commands on them and switch them off. */
  reachNodes: boolean;
  /** Put pods on any node, and cordon any node, since nothing else runs there. */
  useEveryNode: boolean;
  /** Back a volume claim with a folder on a node. */
  provideVolumes: boolean;
  /** Remove the namespaces of any run, with their pods' finalizers, since only one run uses the cluster at a time. */
  clearAnyRun: boolean;
  /** Count on the cluster to add nodes, so that a pod which cannot be scheduled now may be scheduled later. */
  grow: boolean;
  /** Count on the API server to return after a long outage. One on this machine has died by then. */
  outlastOutage: boolean;
  /** Read the user's kubeconfig again, to find a newer token. */
  renewCredentials: boolean;
  deleteCluster: boolean;
}

const ON_KIND: Capabilities = {
  reachNodes: true,
  useEveryNode: true,
  provideVolumes: true,
  clearAnyRun: true,
  grow: false,
  outlastOutage: false,
  renewCredentials: false,
  deleteCluster: true,
};

export const ON_USERS_CLUSTER: Capabilities = {
  reachNodes: false,
  useEveryNode: false,
  provideVolumes: false,
  clearAnyRun: false,
  grow: true,
  outlastOutage: true,
  renewCredentials: true,
  deleteCluster: false,
};

/** What a run needs of any cluster. */
export interface Cluster {
  api: Api;
  can: Capabilities;
  /** How the commands that a user can paste for this cluster begin. */
  commands: Record<"kubectl" | "cleanup", string[]>;
  podImages: PodImages;
  /** The nodes that drainlab can reach. A user's cluster has none. */
  nodes: { name: string; isWorker: boolean; architecture: string | undefined }[];
  /** The worker that node disruptions stop. On a user's cluster there is one only if they name it. */
  victim: string | undefined;
  /** The folder with the journals of what has to be undone. */
  folder: string;
  /** Set while a run uses a user's cluster. */
  lease?: Lease;
}

/** A kind cluster that drainlab has created. */
export interface KindCluster extends Cluster {
  state: ClusterState;
  image: NodeImage;
}

export const isKindCluster = (cluster: Cluster): cluster is KindCluster => "state" in cluster;

/** Use this only for work that planning refuses on a user's cluster. */
export function asKindCluster(cluster: Cluster): KindCluster {
  if (isKindCluster(cluster)) return cluster;
  throw new Error("The nodes of a user's cluster are out of drainlab's reach");
}

export async function connectCluster(state: ClusterState, image: NodeImage): Promise<KindCluster> {
  const api = connectApi(state.kubeconfig);
  const nodes = (await api.core.listNode()).items.map(({ metadata, status }) => ({
    name: metadata?.name ?? "",
    isWorker: metadata?.labels?.[CONTROL_PLANE_LABEL] === undefined,
    architecture: status?.nodeInfo?.architecture,
  }));
  // The controls use the workers from the first on. A round that disrupts a node has one fewer, so the last is free.
  const victim = nodes.findLast(({ isWorker }) => isWorker)?.name;
  const commands = { kubectl: ["drainlab", "cluster", "exec", "--", "kubectl"], cleanup: ["drainlab", "cleanup"] };
  const folder = folderOfState(state);
  return { api, can: ON_KIND, commands, podImages: image.podImages, nodes, victim, folder, state, image };
}

/** The workers that drainlab may use freely. A user's cluster has none. */
export const workersOf = ({ nodes }: Cluster): string[] => nodes.filter((it) => it.isWorker).map(({ name }) => name);

/** Runs a command of the engine whose containers are the nodes. It needs `can.reachNodes`. */
export function runOnEngine(cluster: Cluster, args: string[], options?: CommandOptions): Promise<string> {
  return runEngine(asKindCluster(cluster).state.engine, args, options);
}

export function runOnNode(cluster: Cluster, node: string, args: string[], options?: CommandOptions): Promise<string> {
  return runOnEngine(cluster, ["exec", "--interactive", node, ...args], options);
}

export interface Lease {
  /** Returns once the cluster has the journal as it is now. Call it between announcing a change and making it. */
  publish(): Promise<void>;
  /** Aborts when others may treat the run as dead. The run must then change nothing more, except to restore. */
  lost: AbortSignal;
  /** Ends the renewals. A lease that still exists is released, so that `cleanup` need not wait for it to expire. */
  release(): Promise<void>;
}

/** Where the nodes, the images of our pods and the pod network come from. Its files are in `images/<name>/`. */
export interface NodeImage {
  name: NodeImageName;
  cni: string;
  podImages: PodImages;
  /** Everything that shapes the base image. */
  baseInputs(kubernetes: string): unknown;
  /** Gives the engine an image for the Dockerfile to start from, and returns its name. */
  provideBase(kubernetes: string, engine: Engine, context: Context): Promise<string>;
  /** Does what can fail before any node exists. `tag` is the built node image. */
  prepareCluster?(tag: string, state: ClusterState, context: Context): Promise<void>;
  /** Does what is still needed after `kind create cluster`, before the nodes can run our pods. */
  finishCluster(cluster: KindCluster, context: Context): Promise<void>;
  /** Gives the workers an image that only some runs need. They already have the rest of `podImages`. */
  provideOnDemand(image: OnDemandImage, cluster: KindCluster, context: Context): Promise<void>;
  /** The path of a k6 program to make an image of. Left out, the engine pulls the one in `podImages`. */
  provideK6?(context: Context): Promise<string>;
  /** Restores the routes between a restarted node and the others. Left out, the pod network does that by itself. */
  reconnectNodes?(cluster: KindCluster, signal: AbortSignal): Promise<void>;
}
