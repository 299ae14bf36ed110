import { packageFile } from "../../basics/package-files.js";
import { runOnNode, workersOf, type KindCluster, type NodeImage } from "../../cluster/cluster.js";
import { runEngine } from "../../cluster/host/engine.js";
import { ASPNET_IMAGE, STOCK_IMAGES as podImages } from "../../cluster/images.js";
import { kindestNode } from "../../cluster/versions.js";
import { loadImage } from "../load-image.js";

async function pull(cluster: KindCluster, nodes: string[], image: string, signal: AbortSignal): Promise<void> {
  for (const node of nodes) await runOnNode(cluster, node, ["crictl", "pull", image], { signal, timeoutMs: 900_000 });
}

/** kind's own image. Its network, kindnet, restores the routes of a restarted node within 10 s, during the warm-up. */
export const kindestImage: NodeImage = {
  name: "kindest",
  cni: "kindnet",
  podImages,
  baseInputs: kindestNode,
  provideBase: (kubernetes) => Promise.resolve(`docker.io/${kindestNode(kubernetes)}`),

  // A pull in the middle of a trial would load the machine, and a failed one would look like the variant's fault.
  async finishCluster(cluster, context) {
    context.note("Pulling the images of the sample app and nginx");
    const nodes = cluster.nodes.map(({ name }) => name);
    for (const image of [podImages.node, podImages.nginx]) await pull(cluster, nodes, image, context.signal);
  },

  async provideOnDemand(image, cluster, context) {
    const { signal } = context;
    if (image === "distroless") return pull(cluster, workersOf(cluster), podImages.distroless, signal);
    context.note("Building the ASP.NET Core app");
    const build = ["build", "--force-rm", "--tag", ASPNET_IMAGE, packageFile("apps/aspnet")];
    await runEngine(cluster.state.engine, build, { signal });
    await loadImage(cluster.state, ASPNET_IMAGE, context);
  },
};
