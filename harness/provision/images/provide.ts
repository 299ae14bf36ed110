import { EnvironmentError } from "../../basics/errors.js";
import { allEnded } from "../../basics/wait.js";
import { runOnNode, type KindCluster } from "../../cluster/cluster.js";
import type { Context } from "../../cluster/host/context.js";
import { loadImage } from "./load.js";
import { hasImage, PullError, pullNewest, pullOnce } from "./pull.js";
import { fullNameOf } from "./reference.js";

export interface UsersImage {
  reference: string;
  /** Whether its pod has a pull secret, with which the nodes may get an image that the engine cannot. */
  hasPullSecret: boolean;
}

function askEveryNode(cluster: KindCluster, args: string[], signal: AbortSignal): Promise<string[]> {
  const command = ["ctr", "--namespace", "k8s.io", "images", ...args];
  return allEnded(cluster.nodes.map(({ name }) => runOnNode(cluster, name, command, { signal, timeoutMs: 120_000 })));
}

export async function lackedBySomeNode(cluster: KindCluster, names: string[], signal: AbortSignal): Promise<string[]> {
  const lists = (await askEveryNode(cluster, ["list", "--quiet"], signal)).map((list) => list.split("\n"));
  return names.filter((name) => !lists.every((list) => list.includes(name)));
}

export async function tagOnNodes(
  cluster: KindCluster,
  image: string,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  await askEveryNode(cluster, ["tag", "--force", image, name], signal);
}

/** Gives the nodes one of the public images that drainlab's own pods use. */
export async function provideStockImage(cluster: KindCluster, image: string, context: Context): Promise<void> {
  if ((await lackedBySomeNode(cluster, [image], context.signal)).length === 0) return;
  await pullOnce(cluster.state.engine, image, context);
  await loadImage(cluster.state, image, context);
}

/** Gives the nodes each image that they lack. One with an invalid name is left for the kubelet to complain of. */
export async function provideUsersImages(cluster: KindCluster, images: UsersImage[], context: Context): Promise<void> {
  const { engine, spec } = cluster.state;
  const { signal, note } = context;
  // drainlab's own engine has no network.
  if (engine.kind === "own" || images.length === 0) return;
  const names = [...new Set(images.flatMap(({ reference }) => fullNameOf(reference) ?? []))];

  for (const name of await lackedBySomeNode(cluster, names, signal)) {
    const uses = images.filter(({ reference }) => fullNameOf(reference) === name);
    try {
      const pulled = await pullNewest(engine, name, context);
      await loadImage(cluster.state, pulled, context, name);
      await tagOnNodes(cluster, pulled, name, signal);
    } catch (error) {
      if (!(error instanceof PullError)) throw error;
      // The user's kind file or set-up commands may give the nodes a registry of their own.
      if (spec?.kindConfig || spec?.setup?.length || uses.some(({ hasPullSecret }) => hasPullSecret)) {
        note(`The nodes will try to pull this image themselves. ${error.message}`);
        continue;
      }
      const typed = uses[0]?.reference ?? name;
      const local = `\nTo test the image of that name that ${engine.kind} has, add --load ${typed}`;
      throw new EnvironmentError(error.message + ((await hasImage(engine, typed, signal)) ? local : ""));
    }
  }
}
