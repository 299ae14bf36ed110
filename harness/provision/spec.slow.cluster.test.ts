import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { drainlab, GRACEFUL, kubectl, runFolder, succeed } from "../testing/drainlab.js";
import { cannotStartOwnEngine } from "../testing/host.js";

const KIND_CONFIG = `
kind: Cluster
apiVersion: kind.x-k8s.io/v1alpha4
networking: { disableDefaultCNI: true, podSubnet: 10.99.0.0/16 }
`;

// Stands in for a CNI's installer, which would need an image from outside.
const INSTALL_NETWORK = `
set -e
kubectl wait nodes --all --for=jsonpath='{.spec.podCIDR}'
nodes=$(kubectl get nodes --no-headers -o custom-columns=:.metadata.name,:.spec.podCIDR,:.status.addresses[0].address)
echo "$nodes" | while read -r node subnet own; do
  echo "$nodes" | awk -v own="$own" '$3 != own { print "route add", $2, "via", $3 }' | docker exec -i "$node" ip -batch -
  ipam='{"type":"host-local","subnet":"'$subnet'","routes":[{"dst":"0.0.0.0/0"}]}'
  echo '{"name":"mine","cniVersion":"0.3.1","plugins":[{"type":"ptp","ipam":'$ipam'}]}' |
    docker exec -i "$node" tee /etc/cni/net.d/10-mine.conflist
done
`;

describe.skipIf(await cannotStartOwnEngine())("a cluster that a user describes", () => {
  const files = runFolder();
  const [kindConfig, installer] = [join(files.folder, "kind.yaml"), join(files.folder, "network.sh")];
  const cluster = { workers: 3, shutdownGrace: "12s", kindConfig, setup: [`sh ${installer}`] };

  async function run(cluster) {
    const folder = runFolder({ cluster, disruptions: ["drain"], defaults: GRACEFUL, variants: [{ name: "graceful" }] });
    onTestFinished(folder.remove);
    return { ...folder, ...(await drainlab(["run", folder.file, "--out", folder.out])) };
  }

  beforeAll(async () => {
    writeFileSync(kindConfig, KIND_CONFIG);
    writeFileSync(installer, INSTALL_NETWORK);
    await succeed(["cluster", "down"]);
    await succeed([
      ...["cluster", "up", "--workers", "3", "--shutdown-grace", "12s"],
      ...["--kind-config", kindConfig, "--setup", `sh ${installer}`],
    ]);
  });
  afterAll(async () => (files.remove(), succeed(["cluster", "down"])));

  test("has their workers, budgets and network, and carries a trial", async () => {
    const { exitCode, stdout, stderr, result } = await run(cluster);
    expect(exitCode, stdout + stderr).toBe(0);
    expect(result().cluster).toMatchObject({ nodes: 4, shutdownGraceSeconds: 12, shutdownGraceCriticalSeconds: 3 });
    expect(await kubectl("get", "pods", "--namespace=kube-system", "--output=wide")).toMatch(/coredns.* 10\.99\./);
  });

  test("is refused by a scenario that asks for another", async () => {
    const { exitCode, stderr } = await run({ workers: 2, proxyMode: "nftables", setup: ["true"] });
    expect(exitCode).toBe(4);
    expect(stderr).toContain(
      "its kube-proxy mode is iptables, not nftables; its number of workers is 3, not 2; it was not created with these set-up commands",
    );
  });
});
