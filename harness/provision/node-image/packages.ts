import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../../basics/package-files.js";
import { runOnNode, workersOf, type NodeImage } from "../../cluster/cluster.js";
import type { Context } from "../../cluster/host/context.js";
import { runEngine } from "../../cluster/host/engine.js";
import { LOCAL_REPOSITORY } from "../../cluster/images.js";
import { K6_VERSION } from "../../cluster/versions.js";
import { STRATEGIC_MERGE } from "../../kube/api.js";
import { loadImage } from "../images/load.js";
import { provideAspnetArchive } from "./aspnet-image.js";
import { NODE_TREE_FILE, nodeTreeBuild, provideNodeTree } from "./node-tree.js";
import { POD_IMAGES } from "./packaged-images.js";
import { connectPods } from "./pod-network.js";
import { installProgram } from "./program-image.js";
import { provideRedisImage } from "./redis-image.js";
import { provideTraefikImage } from "./traefik-image.js";

/** Returns the path of the program. */
export const installK6 = (context: Context): Promise<string> => installProgram("k6", K6_VERSION, context);

/** Built from Debian and conda-forge packages. It asks no image registry for anything. */
export const packagesImage: NodeImage = {
  name: "packages",
  cni: "ptp with static routes",
  podImages: POD_IMAGES,
  baseInputs: (kubernetes) => nodeTreeBuild(kubernetes).inputs,

  async provideBase(kubernetes, engine, context) {
    const tree = join(await provideNodeTree(kubernetes, context), NODE_TREE_FILE);
    const tag = `${LOCAL_REPOSITORY}/packages-base:latest`;
    await runEngine(engine, ["import", tree, tag], { signal: context.signal });
    return tag;
  },

  async finishCluster(cluster, context) {
    // This comes before the pod network, so that CoreDNS never starts with the default file, which it cannot read.
    const body = { data: { Corefile: await readFile(packageFile("images/packages/Corefile"), "utf8") } };
    const { core } = cluster.api;
    await core.patchNamespacedConfigMap({ namespace: "kube-system", name: "coredns", body }, STRATEGIC_MERGE);
    await connectPods(cluster, context.signal);
  },

  async provideOnDemand(image, cluster, context) {
    if (image === "aspnet") return loadImage(cluster.state, await provideAspnetArchive(context), context);
    if (image === "redis") return provideRedisImage(cluster, context);
    if (image === "traefik") return provideTraefikImage(cluster, context);
    const command = ["sh", "/usr/local/sbin/import-images", "on-demand"];
    for (const node of workersOf(cluster)) await runOnNode(cluster, node, command, { signal: context.signal });
  },

  provideK6: installK6,
  reconnectNodes: connectPods,
};
