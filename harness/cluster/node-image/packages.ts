import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { packageFile } from "../../package-files.js";
import { STRATEGIC_MERGE } from "../api.js";
import { runEngine } from "../engine/engine.js";
import { LOCAL_REPOSITORY, type NodeImage } from "./node-image.js";
import { NODE_TREE_BUILD, NODE_TREE_FILE, provideNodeTree } from "./node-tree.js";
import { POD_IMAGES } from "./packaged-images.js";
import { connectPods } from "./pod-network.js";

/** Built from Debian and conda-forge packages. It asks no image registry for anything. */
export const packagesImage: NodeImage = {
  name: "packages",
  cni: "ptp with static routes",
  podImages: POD_IMAGES,
  baseInputs: NODE_TREE_BUILD.inputs,

  async provideBase(engine, context) {
    const tree = join(await provideNodeTree(context), NODE_TREE_FILE);
    const tag = `${LOCAL_REPOSITORY}/packages-base:latest`;
    await runEngine(engine, ["import", tree, tag], { signal: context.signal });
    return tag;
  },

  async finishCluster(cluster, context) {
    // Before there is a pod network, so that CoreDNS never starts with the file that it cannot read.
    const body = { data: { Corefile: await readFile(packageFile("images/packages/Corefile"), "utf8") } };
    const { core } = cluster.api;
    await core.patchNamespacedConfigMap({ namespace: "kube-system", name: "coredns", body }, STRATEGIC_MERGE);
    await connectPods(cluster, context.signal);
  },
};
