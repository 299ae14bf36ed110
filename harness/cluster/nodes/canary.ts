import type { V1Pod } from "@kubernetes/client-node";
import { runOnNode, type Cluster } from "../cluster.js";
import { RESTRICTED_CONTAINER, RESTRICTED_POD } from "../pods/restricted.js";

const namespace = "default";
const LABEL = "drainlab/canary";
const PORT = "8080";

// It listens only once DNS has answered, which takes the node's Service rules and its route to another node's pods.
const SERVER = `
  process.on("SIGTERM", () => process.exit());
  const listen = () => require("node:http").createServer((_, response) => response.end()).listen(${PORT});
  const lookUp = () => require("node:dns").lookup("kubernetes.default", (error) => error ? setTimeout(lookUp, 200) : listen());
  lookUp();`;

function canaryOn(nodeName: string, image: string): V1Pod {
  const container = { name: "canary", image, command: ["node", "-e", SERVER], securityContext: RESTRICTED_CONTAINER };
  return {
    metadata: { generateName: "drainlab-canary-", labels: { [LABEL]: "" } },
    spec: {
      ...RESTRICTED_POD,
      nodeName,
      tolerations: [{ operator: "Exists" }],
      dnsConfig: { options: [{ name: "timeout", value: "1" }] },
      containers: [{ ...container, imagePullPolicy: "IfNotPresent" }],
    },
  };
}

/** Runs a small server on a node during `work`, which can ask whether every other node reaches that server. */
export async function withCanary(
  cluster: Cluster,
  node: string,
  signal: AbortSignal,
  work: (isReached: () => Promise<boolean>) => Promise<void>,
): Promise<void> {
  const { core } = cluster.api;
  const others = cluster.nodes.filter(({ name }) => name !== node);
  try {
    const { metadata } = await core.createNamespacedPod({ namespace, body: canaryOn(node, cluster.podImages.node) });
    await work(async () => {
      const address = (await core.readNamespacedPod({ namespace, name: metadata?.name ?? "" })).status?.podIP;
      if (!address) return false;
      const curl = ["curl", "--silent", "--fail", "--max-time", "1", "--noproxy", "*", `http://${address}:${PORT}`];
      const tries = await Promise.allSettled(others.map(({ name }) => runOnNode(cluster, name, curl, { signal })));
      return tries.every(({ status }) => status === "fulfilled");
    });
  } finally {
    // This also removes the canary of a command that was killed, whose node is still in the journal.
    await core.deleteCollectionNamespacedPod({ namespace, labelSelector: LABEL, gracePeriodSeconds: 0 });
  }
}
