import { runOnNode } from "../cluster.js";
import { KINDEST_NODE } from "../versions.js";
import type { NodeImage } from "./node-image.js";

const podImages = {
  node: "docker.io/library/node:24-trixie-slim",
  nginx: "docker.io/nginxinc/nginx-unprivileged:1.30-trixie",
};

export const kindestImage: NodeImage = {
  name: "kindest",
  cni: "kindnet",
  podImages,
  baseInputs: KINDEST_NODE,
  provideBase: () => Promise.resolve(`docker.io/${KINDEST_NODE}`),

  // A pull in the middle of a trial would load the machine, and a failed one would look like the variant's fault.
  async finishCluster(cluster, context) {
    context.note("Pulling the images of the sample app and nginx");
    for (const node of cluster.nodes) {
      for (const image of node.isWorker ? [podImages.node] : [podImages.node, podImages.nginx]) {
        await runOnNode(cluster, node.name, ["crictl", "pull", image], { signal: context.signal, timeoutMs: 900_000 });
      }
    }
  },
};
