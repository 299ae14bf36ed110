import getPort from "get-port";
import { stringify } from "yaml";
import { EnvironmentError } from "../basics/errors.js";
import { waitFor } from "../basics/wait.js";
import { connectCluster, type NodeImage, type KindCluster } from "../cluster/cluster.js";
import { askCommand } from "../cluster/host/command.js";
import { clusterName, type Context } from "../cluster/host/context.js";
import type { NodeImageName } from "../cluster/images.js";
import { checkGracefulShutdown } from "../cluster/nodes/graceful-shutdown.js";
import {
  folderOfState,
  kubeconfigPath,
  readState,
  removeState,
  writeState,
  type ClusterState,
} from "../cluster/state.js";
import { KUBERNETES_VERSION } from "../cluster/versions.js";
import { describeApiError } from "../kube/api.js";
import { favourControlPlane, reserveCpuForKubeProxy } from "./cpu-weights.js";
import { chooseEngine } from "./engine/choose.js";
import { askForOwnEngine } from "./engine/consent.js";
import { startOwnEngine, stopOwnEngine } from "./engine/own.js";
import { THROWAWAY_WARNING } from "./host/requirements.js";
import { checkConfinement, kindConfig } from "./kind-config.js";
import { runKind } from "./kind.js";
import { kindestImage } from "./node-image/kindest.js";
import { buildNodeImage } from "./node-image/node-image.js";
import { packagesImage } from "./node-image/packages.js";
import { waitUntilReady } from "./ready.js";
import { checkResources } from "./resources.js";
import { checkMatches, runSetup, type WantedCluster } from "./spec.js";
import { resolveTool } from "./tools/resolve.js";

const NODE_IMAGES: Record<NodeImageName, NodeImage> = { kindest: kindestImage, packages: packagesImage };

/**
 * Returns the cluster that `cluster up` left, or else a new one, which the caller keeps or deletes.
 * The caller holds the cluster lock, so any other cluster on record is the leftover of a killed command.
 * `clearUp` undoes what an earlier run left on a running cluster, such as a node that is off.
 */
export async function provideCluster(
  wanted: WantedCluster,
  context: Context,
  clearUp: (kept: KindCluster) => Promise<void>,
): Promise<KindCluster> {
  const state = await readState(context.home);
  const kept = state?.kept ? await reconnect(state) : undefined;
  if (kept) {
    context.note(`Using the running cluster ${kept.state.name}`);
    await clearUp(kept);
    await waitUntilReady(kept, context.signal);
    await checkMatches(kept, wanted, context.signal);
    return kept;
  }
  if (state) {
    context.note(
      state.kept ? "The cluster from `cluster up` no longer answers" : "An earlier command left a cluster behind",
    );
    await deleteCluster(context);
  }
  try {
    return await createCluster(wanted, context);
  } catch (error) {
    await deleteCluster(context);
    throw error;
  }
}

export async function reconnect(state: ClusterState): Promise<KindCluster | undefined> {
  try {
    return await connectCluster(state, NODE_IMAGES[state.nodeImage]);
  } catch (error) {
    const lostKubeconfig = (error as NodeJS.ErrnoException).code === "ENOENT";
    if (lostKubeconfig || describeApiError(error) !== undefined) return undefined;
    throw error;
  }
}

async function createCluster(wanted: WantedCluster, context: Context): Promise<KindCluster> {
  const { home, signal } = context;
  const { nodeImage, ...spec } = wanted;
  const { kubernetes = KUBERNETES_VERSION } = spec;
  const choice = await chooseEngine(nodeImage, { signal });
  checkConfinement(choice.nodeImage, spec);
  await stopOwnEngine(home);
  const lacking = (await checkResources(choice, home, kubernetes)).filter(({ status }) => status === "lacking");
  const problems = lacking.map(({ name, found, fix }) => `Not enough ${name}: ${found}. ${fix}`);
  if (problems.length > 0) throw new EnvironmentError(problems.join("\n"));
  if (!choice.running) await askForOwnEngine(signal);
  if (choice.nodeImage === "packages") context.note(THROWAWAY_WARNING);

  const tools = {
    kind: (await resolveTool("kind", context)).path,
    kubectl: (await resolveTool("kubectl", context)).path,
  };
  const apiPort = await getPort({ host: "127.0.0.1" });
  const engine = choice.running?.engine ?? (await startOwnEngine(apiPort, context));
  const image = NODE_IMAGES[choice.nodeImage];
  const tag = await buildNodeImage(image, kubernetes, engine, context);

  const name = clusterName(home);
  const state: ClusterState = {
    name,
    engine,
    nodeImage: image.name,
    spec,
    tools,
    kubeconfig: kubeconfigPath(home),
    kept: false,
  };
  await writeState(home, state);
  context.note(`Creating the cluster ${name}`);
  // Nodes can outlive our state file, as when the cache folder was deleted.
  await runKind(state, ["delete", "cluster"], { signal });
  const config = await kindConfig(image.name, spec, apiPort);
  const input = stringify(config);
  await runKind(state, ["create", "cluster", "--image", tag, "--config", "-"], { input, signal, timeoutMs: 900_000 });

  // kubeadm does not wait for a worker to register.
  const withAllNodes = async (): Promise<KindCluster | undefined> => {
    const connected = await connectCluster(state, image);
    return connected.nodes.length === config.nodes.length ? connected : undefined;
  };
  const cluster = await waitFor(withAllNodes, { timeoutMs: 120_000, intervalMs: 500, signal });
  if (!cluster)
    throw new EnvironmentError("A worker did not join the cluster within two minutes. See `drainlab doctor`.");
  await favourControlPlane(cluster, context);
  await reserveCpuForKubeProxy(cluster);
  await image.finishCluster(cluster, context);
  await runSetup(cluster, context);
  await waitUntilReady(cluster, signal);
  await checkGracefulShutdown(cluster, context);
  return cluster;
}

/** Removes the cluster and drainlab's own engine, whatever state they are in. An interruption does not stop it. */
export async function deleteCluster(context: Context): Promise<void> {
  if (context.lockLost?.aborted) return;
  const state = await readState(context.home);
  if (state) {
    context.note(`Deleting the cluster ${state.name}`);
    const { engine } = state;
    const engineAnswers = (await askCommand(engine.client, ["info"], { env: engine.env })) !== undefined;
    const deleteNodes = (): Promise<string> => runKind(state, ["delete", "cluster"], { timeoutMs: 120_000 });
    if (engine.kind === "own") {
      // Stopping the engine ends its nodes in any case.
      if (engineAnswers) await deleteNodes().catch(() => undefined);
    } else if (engineAnswers) {
      await deleteNodes();
    } else {
      throw new EnvironmentError(
        `The nodes of ${state.name} are in ${engine.kind}, which does not answer, and would start again with it. ` +
          `Start it and run \`drainlab cluster down\`. If it is gone for good, delete ${folderOfState(state)}.`,
      );
    }
  }
  await stopOwnEngine(context.home);
  await removeState(context.home);
}
