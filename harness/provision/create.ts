import getPort from "get-port";
import { stringify } from "yaml";
import { EnvironmentError } from "../basics/errors.js";
import { allEnded, waitFor } from "../basics/wait.js";
import { connectCluster, CONTROL_PLANE_LABEL, type KindCluster, type NodeImage } from "../cluster/cluster.js";
import { clusterName, type Context } from "../cluster/host/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { checkGracefulShutdown } from "../cluster/nodes/graceful-shutdown.js";
import { kubeconfigPath, writeState, type ClusterState } from "../cluster/state.js";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { STRATEGIC_MERGE } from "../kube/api.js";
import { checkMachine, refuseIfLacking } from "./checks/machine.js";
import { favourControlPlane, reserveCpuForKubeProxy } from "./cpu-weights.js";
import { chooseEngine } from "./engine/choose.js";
import { askForOwnEngine } from "./engine/consent.js";
import { startOwnEngine, stopOwnEngine } from "./engine/own.js";
import { explainFailure } from "./failure.js";
import { THROWAWAY_WARNING } from "./host/requirements.js";
import { checkConfinement, kindConfig } from "./kind-config.js";
import { runKind } from "./kind.js";
import { kindestImage } from "./node-image/kindest.js";
import { buildNodeImage } from "./node-image/node-image.js";
import { packagesImage } from "./node-image/packages.js";
import { waitUntilReady } from "./ready.js";
import { runSetup, type WantedCluster } from "./spec.js";
import { resolveTool } from "./tools/resolve.js";

export const NODE_IMAGES: Record<NodeImageName, NodeImage> = { kindest: kindestImage, packages: packagesImage };

/** Makes a new cluster. If that fails, the caller deletes what there is of it. */
export async function createCluster(wanted: WantedCluster, context: Context): Promise<KindCluster> {
  const { home, signal } = context;
  const { nodeImage, ...spec } = wanted;
  const choice = await chooseEngine(nodeImage, { signal });
  checkConfinement(choice.nodeImage, spec);
  await stopOwnEngine(home);
  refuseIfLacking(await checkMachine(choice, spec, home));
  if (!choice.running) await askForOwnEngine(signal);
  if (choice.nodeImage === "packages") context.note(THROWAWAY_WARNING);

  const tools = {
    kind: (await resolveTool("kind", context)).path,
    kubectl: (await resolveTool("kubectl", context)).path,
  };
  const apiPort = await getPort({ host: "127.0.0.1" });
  const engine = choice.running?.engine ?? (await startOwnEngine(apiPort, context));
  const image = NODE_IMAGES[choice.nodeImage];
  const tag = await buildNodeImage(image, spec.kubernetes ?? KUBERNETES_VERSION, engine, context);
  const [name, kubeconfig] = [clusterName(home), kubeconfigPath(home)];
  const state: ClusterState = { name, engine, nodeImage: image.name, spec, tools, kubeconfig, kept: false };
  await image.prepareCluster?.(tag, state, context);

  await writeState(home, state);
  context.note(`Creating the cluster ${name}`);
  // Nodes can outlive our state file, as when the cache folder was deleted.
  await runKind(state, ["delete", "cluster"], { signal });
  try {
    const cluster = await startNodes(state, { tag, apiPort }, signal);
    await allEnded([
      favourControlPlane(cluster, context),
      reserveCpuForKubeProxy(cluster),
      moveDnsToControlPlane(cluster),
    ]);
    await image.finishCluster(cluster, context);
    await runSetup(cluster, context);
    await waitUntilReady(cluster, signal);
    await checkGracefulShutdown(cluster, context);
    return cluster;
  } catch (error) {
    throw error instanceof EnvironmentError && !signal.aborted ? await explainFailure(error, state, context) : error;
  }
}

async function startNodes(
  state: ClusterState,
  { tag, apiPort }: { tag: string; apiPort: number },
  signal: AbortSignal,
): Promise<KindCluster> {
  const config = await kindConfig(state.nodeImage, state.spec ?? {}, apiPort);
  // Without --retain, kind would delete failed nodes, and their logs with them.
  const create = ["create", "cluster", "--retain", "--image", tag, "--config", "-"];
  await runKind(state, create, { input: stringify(config), signal, timeoutMs: 900_000 });

  // kubeadm does not wait for a worker to register.
  const withAllNodes = async (): Promise<KindCluster | undefined> => {
    const connected = await connectCluster(state, NODE_IMAGES[state.nodeImage]);
    return connected.nodes.length === config.nodes.length ? connected : undefined;
  };
  const cluster = await waitFor(withAllNodes, { timeoutMs: 120_000, signal });
  if (!cluster) throw new EnvironmentError("A worker did not join the cluster within two minutes.");
  return cluster;
}

/** Nothing disrupts the control plane, so there one pod is enough, and no trial loses its DNS with a worker. */
async function moveDnsToControlPlane({ api }: KindCluster): Promise<void> {
  // If it asked the API server's Service before kube-proxy had written its rules, it would hang for 30 s.
  const env = [
    { name: "KUBERNETES_SERVICE_HOST", valueFrom: { fieldRef: { fieldPath: "status.hostIP" } } },
    { name: "KUBERNETES_SERVICE_PORT", value: "6443" },
  ];
  const containers = [{ name: "coredns", env, readinessProbe: { periodSeconds: 1, failureThreshold: 30 } }];
  const body = {
    spec: { replicas: 1, template: { spec: { nodeSelector: { [CONTROL_PLANE_LABEL]: "" }, containers } } },
  };
  await api.apps.patchNamespacedDeployment({ namespace: "kube-system", name: "coredns", body }, STRATEGIC_MERGE);
}
