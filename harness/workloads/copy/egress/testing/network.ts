/**
 * Nodes and pods as network namespaces with no uplink, joined as kind joins them, by the real `ptp` plugin.
 * Each node has a mount namespace too, so what is written to it never reaches this machine.
 */
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa, execaSync } from "execa";
import which from "which";

const PLUGINS = "/usr/lib/cni";

export const noNetwork =
  process.getuid?.() !== 0 ||
  !existsSync(`${PLUGINS}/ptp`) ||
  !["nft", "ip", "nsenter", "unshare"].every((name) => which.sync(name, { nothrow: true })) ||
  execaSync("unshare", ["--net", "--mount", "nft", "add", "table", "inet", "test"], { reject: false }).failed;
if (noNetwork)
  console.warn("SKIPPING the firewall's tests: they need root, nftables, iproute2 and containernetworking-plugins");

// Answers on TCP and UDP, and for each line of its input says what became of a connection.
const AGENT = `
  const [net, dgram] = [require("net"), require("dgram")];
  for (const port of [53, 80, 5432]) {
    net.createServer((socket) => socket.on("error", () => {}).end("hello")).listen(port);
    const udp = dgram.createSocket("udp4", (_, from) => udp.send("hello", from.port, from.address)).bind(port);
  }
  require("readline").createInterface({ input: process.stdin }).on("close", () => process.exit()).on("line", (line) => {
    const [protocol, host, port, patienceMs] = line.split(" ");
    new Promise((resolve) => {
      const socket = protocol === "tcp" ? net.connect(port, host) : dgram.createSocket("udp4");
      if (protocol === "udp") socket.connect(port, host, () => socket.send("hi"));
      for (const event of ["data", "message"]) socket.on(event, () => resolve("reached"));
      socket.on("error", () => resolve("refused"));
      setTimeout(resolve, patienceMs, "silent");
    }).then(console.log);
  });
  console.log("ready");`;

const PRIVATE_DISK = `
  set -e
  mount -t tmpfs none "$1" && mkdir "$1/etc" "$1/work" && cp ${PLUGINS}/ptp ${PLUGINS}/host-local "$1"
  mount -t overlay none -o "lowerdir=/etc,upperdir=$1/etc,workdir=$1/work" /etc
  for folder in ${PLUGINS} /var/lib /run /opt/cni /etc/cni; do [ ! -d $folder ] || mount -t tmpfs none $folder; done
  cp "$1/ptp" "$1/host-local" ${PLUGINS} && mkdir -p /etc/cni/net.d
  rm -f /etc/hosts /etc/nsswitch.conf && echo "hosts: files" >/etc/nsswitch.conf
  shift && exec "$@"`;

export async function startNetwork() {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-network-"));
  const children = [];

  async function startHost(through: string[]) {
    const child = execa("unshare", ["--net", ...through, process.execPath, "-e", AGENT], { buffer: false });
    children.push(child);
    const lines = createInterface({ input: child.stdout });
    const next = () => Promise.race([once(lines, "line").then(([line]) => line), child]);
    await next();
    const enter = ["nsenter", `--target=${child.pid}`, "--net", ...(through.length > 0 ? ["--mount"] : [])];
    return {
      pid: child.pid,
      enter,
      sh: async (script: string, options = {}) =>
        (await execa(enter[0], [...enter.slice(1), "sh", "-ec", script], options)).stdout,
      call(address: string, port = 80, { protocol = "tcp", patienceMs = 20_000 } = {}) {
        child.stdin.write(`${protocol} ${address} ${port} ${patienceMs}\n`);
        return next();
      },
    };
  }

  // The machine that the nodes run on, which also has the addresses of everything outside.
  const host = await startHost([]);
  await host.sh(`ip link set lo up; ip link add kind type bridge; ip link set kind up
    ip address add 172.18.0.1/16 dev kind; ip address add 192.0.2.1/32 dev lo; ip address add 192.0.2.2/32 dev lo`);

  async function startNode(index: number) {
    const [name, address, podCIDR] = [`node-${index}`, `172.18.0.1${index}`, `10.244.${index}.0/24`];
    const disk = join(folder, `${name}-disk`);
    mkdirSync(disk);
    const node = await startHost(["--mount", "--propagation=private", "sh", "-c", PRIVATE_DISK, "sh", disk]);
    writeFileSync(join(folder, name), node.enter.join(" "));
    await host.sh(`ip link add ${name} type veth peer name eth0 netns ${node.pid}; ip link set ${name} master kind up
      ip route add ${podCIDR} via ${address}`);
    const ipam = { type: "host-local", dataDir: "/run/ipam", subnet: podCIDR, routes: [{ dst: "0.0.0.0/0" }] };
    const input = JSON.stringify({ cniVersion: "0.3.1", name: "pods", type: "ptp", ipam });
    await node.sh(
      `cat >/etc/cni/net.d/10-pods.conflist; ip link set lo up; ip address add ${address}/16 dev eth0; ip link set eth0 up
      ip route add default via 172.18.0.1; ip route add 10.244.${3 - index}.0/24 via 172.18.0.1${3 - index}`,
      { input },
    );

    /** As containerd does. It rejects if the plugin fails. */
    async function startPod(namespace: string) {
      const pod = await startHost([]);
      const env = {
        CNI_COMMAND: "ADD",
        CNI_CONTAINERID: `pod-${pod.pid}`,
        CNI_IFNAME: "eth0",
        CNI_PATH: PLUGINS,
        CNI_NETNS: `/proc/${pod.pid}/ns/net`,
        CNI_ARGS: `K8S_POD_NAMESPACE=${namespace};IgnoreUnknown=1;K8S_POD_NAME=pod`,
      };
      const { ips } = JSON.parse(await node.sh(`${PLUGINS}/ptp`, { env, input }));
      return { ...pod, address: ips[0].address.split("/")[0] };
    }

    /** As kube-proxy does. */
    const addService = (service: string, endpoint: string) =>
      node.sh(`nft 'add table ip proxy; add chain ip proxy services { type nat hook prerouting priority dstnat; }
        add rule ip proxy services ip daddr ${service} tcp dport 8000 dnat to ${endpoint}'`);
    return { ...node, name, address, podCIDR, startPod, addService };
  }

  const nodes = [await startNode(1), await startNode(2)];
  // Takes `exec --interactive NODE COMMAND...`, as Docker does.
  const client = join(folder, "engine");
  writeFileSync(client, `#!/bin/sh\nenter=$(cat "${folder}/$3") || exit 1\nshift 3\nexec $enter "$@"\n`, {
    mode: 0o755,
  });
  return {
    host,
    nodes,
    cluster: { folder, nodes, state: { engine: { client, env: {} } } },
    async stop() {
      for (const child of children) child.kill("SIGKILL");
      await Promise.allSettled(children);
      rmSync(folder, { recursive: true });
    },
  };
}
