import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { NEVER } from "../../../basics/wait.js";
import { ON_USERS_CLUSTER } from "../../../cluster/cluster.js";
import { parseDestinations } from "../../../manifests/egress/destinations.js";
import { noControlPlane, useControlPlane } from "../../../testing/control-plane.js";
import { confine } from "./confine.js";
import { confinedNamespaces, removeFirewall } from "./nodes.js";
import { runCheckJobs } from "./testing/kubelet.js";
import { noNetwork, startNetwork } from "./testing/network.js";
import { enforceWithFirewall } from "./testing/stand-in.js";

const isSkipped = noNetwork || noControlPlane;
const plane = isSkipped ? undefined : useControlPlane();
const [OUTSIDE, OTHER_OUTSIDE, SHOP_DB, OWN_DB] = ["192.0.2.1", "192.0.2.2", "10.96.0.50", "10.96.0.51"];

const object = (kind: string, metadata: object, rest = {}) => ({ apiVersion: "v1", kind, metadata, ...rest });
const nodesOf = ({ nodes }) => nodes.map(({ name, podCIDR }) => object("Node", { name }, { spec: { podCIDR } }));

// The tests share one network, and run in this order.
describe.skipIf(isSkipped)("the nodes' firewall", { timeout: 120_000 }, () => {
  const observing = new AbortController();
  let network, cluster, one, two, plugin, confinement, shopHere, shopThere, app, dbHere, dbThere;

  const confineTo = (namespace: string, ...texts: string[]) =>
    confine(namespace, parseDestinations(texts, expect.fail), {
      cluster,
      runId: "test",
      nodeSelector: undefined,
      observing: observing.signal,
      signal: NEVER,
    });

  async function register(name: string, namespace: string, labels: object, podIP: string) {
    const containers = [{ name: "main", image: "none", ports: [{ name: "sql", containerPort: 5432 }] }];
    await plane.apply([{ apiVersion: "v1", kind: "Pod", metadata: { name, namespace, labels }, spec: { containers } }]);
    const status = { phase: "Running", podIP, podIPs: [{ ip: podIP }] };
    await plane.call("PATCH", `/api/v1/namespaces/${namespace}/pods/${name}/status`, { status });
  }

  beforeAll(async () => {
    network = await startNetwork();
    cluster = { ...network.cluster, api: plane.api };
    [one, two] = network.nodes;
    plugin = await one.sh("ls /usr/lib/cni; cksum /usr/lib/cni/ptp");
    [shopHere, shopThere] = await Promise.all([one.startPod("shop"), two.startPod("shop")]);
    await plane.apply([
      ...nodesOf(network),
      { apiVersion: "v1", kind: "Namespace", metadata: { name: "shop" } },
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "db", namespace: "shop" },
        spec: { clusterIP: SHOP_DB, selector: { app: "db" }, ports: [{ port: 8000, targetPort: "sql" }] },
      },
    ]);
    await register("db", "shop", { app: "db" }, shopThere.address);
    await register("web", "shop", { app: "web" }, shopHere.address);
    confinement = await confineTo("copy");
    [app, dbHere, dbThere] = await Promise.all([one, one, two].map((node) => node.startPod("copy")));
    await one.addService(SHOP_DB, `${shopThere.address}:5432`);
    await one.addService(OWN_DB, `${dbThere.address}:5432`);
  }, 120_000);
  afterAll(async () => {
    observing.abort();
    await network?.stop();
  });

  test("a copy reaches its own pods on any node, its own Service and DNS, at the first try", async () => {
    for (const protocol of ["tcp", "udp"]) {
      for (const { address } of [dbHere, dbThere]) expect(await app.call(address, 5432, { protocol })).toBe("reached");
      expect(await app.call("172.18.0.1", 53, { protocol })).toBe("reached");
    }
    expect(await app.call(OWN_DB, 8000)).toBe("reached");
    expect(await confinement.explain("Pod app crashed.")).toBe("Pod app crashed.");
  });

  test("the kubelet and other namespaces reach the copy, and those still reach everything", async () => {
    const probe = await two.startPod("copy-probe");
    for (const protocol of ["tcp", "udp"])
      for (const caller of [one, shopHere, probe])
        expect(await caller.call(app.address, 80, { protocol })).toBe("reached");
    for (const address of [OUTSIDE, one.address, shopHere.address]) expect(await probe.call(address)).toBe("reached");
  });

  test("a copy is refused another namespace and the outside, and a pod that fails is told so, with the flag", async () => {
    expect(await app.call(SHOP_DB, 8000)).toBe("refused");
    expect(await app.call(shopHere.address)).toBe("refused");
    expect(await app.call(OUTSIDE, 5432)).toBe("refused");
    expect(await confinement.explain("Pod migrate crashed.\nIts last log lines:\n  no")).toMatch(
      /^Pod migrate crashed\. .*refused namespace\/shop, db\.shop\.svc, 192\.0\.2\.1:5432\. .*--allow-egress namespace\/shop\.\nIts last/,
    );
  });

  test("it is refused the nodes, by any of their addresses, and the host, and UDP too", async () => {
    for (const address of [one.address, two.address, "10.244.1.1", "10.244.2.1", "172.18.0.1"]) {
      expect(await shopHere.call(address), address).toBe("reached");
      expect(await app.call(address), address).toBe("refused");
    }
    for (const address of [OUTSIDE, shopThere.address])
      expect(await app.call(address, 80, { protocol: "udp" }), address).toBe("refused");
  });

  test("the address of a pod that has gone stays silent", async () => {
    for (const address of ["10.244.1.200", "10.244.2.200"])
      expect(await app.call(address, 80, { patienceMs: 150 })).toBe("silent");
  });

  test("--allow-egress opens what it names and no more, for that copy alone", async () => {
    await one.sh(`echo '${OTHER_OUTSIDE} mail.test' >>/etc/hosts`);
    await confineTo("allowed", `${OUTSIDE}:5432`, "mail.test:80", "db.shop.svc");
    const pod = await one.startPod("allowed");
    const expected = [
      [OUTSIDE, 5432, "reached"],
      [OUTSIDE, 80, "refused"],
      [OTHER_OUTSIDE, 80, "reached"],
      [OTHER_OUTSIDE, 5432, "refused"],
      [SHOP_DB, 8000, "reached"],
      [shopThere.address, 5432, "reached"],
      [shopThere.address, 80, "refused"],
      [shopHere.address, 5432, "refused"],
      [dbHere.address, 80, "refused"],
      [dbThere.address, 80, "refused"],
    ];
    for (const [address, port, end] of expected) expect(await pod.call(address, port), `${address}:${port}`).toBe(end);
    expect(await app.call(OUTSIDE, 5432)).toBe("refused");

    // The rules follow the Service's pods.
    await register("db-2", "shop", { app: "db" }, shopHere.address);
    await expect.poll(() => pod.call(shopHere.address, 5432), { timeout: 25_000, interval: 250 }).toBe("reached");
  });

  test("it opens a namespace, and a Service whose endpoints are listed by hand, as the API server's are", async () => {
    const metadata = { name: "legacy", namespace: "default", labels: { "kubernetes.io/service-name": "legacy" } };
    const endpoints = { addressType: "IPv4", ports: [{ name: "", port: 5432 }], endpoints: [{ addresses: [OUTSIDE] }] };
    await plane.apply([
      object("Service", metadata, { spec: { ports: [{ port: 8000 }] } }),
      object("EndpointSlice", metadata, { apiVersion: "discovery.k8s.io/v1", ...endpoints }),
    ]);
    await confineTo("listed", "legacy.default.svc", "namespace/shop:80");
    const pod = await two.startPod("listed");
    expect([await pod.call(OUTSIDE, 5432), await pod.call(OUTSIDE, 80)]).toEqual(["reached", "refused"]);
    for (const { address } of [shopHere, shopThere])
      expect([await pod.call(address, 80), await pod.call(address, 5432)]).toEqual(["reached", "refused"]);
  });

  test.each([
    ["namespace/shoop", "no such namespace"],
    ["cache.shop.svc", "no such Service"],
    ["db.shop:5432", "that Service has no port 5432"],
    ["nowhere.test", 'finds no address for "nowhere.test"'],
  ])("--allow-egress %s is refused", async (text, cause) => {
    await expect(confineTo("unused", text)).rejects.toThrow(cause);
  });

  test("with all, nothing is confined", async () => {
    expect(await confineTo("open", "all")).toBeUndefined();
    expect(await (await one.startPod("open")).call(OUTSIDE)).toBe("reached");
  });

  test("a node that was off has its rules back before any pod starts there", async () => {
    await two.sh("nft flush ruleset; rm -r /run/drainlab-egress");
    expect(await app.call((await two.startPod("shop")).address)).toBe("refused");
    const pod = await two.startPod("copy");
    expect([await pod.call(OUTSIDE), await pod.call(app.address)]).toEqual(["refused", "reached"]);
  });

  test("no pod starts where the rules cannot be loaded, and no copy on a network that they do not fit", async () => {
    await two.sh("echo broken >/var/lib/drainlab-egress/copy.nft; rm -r /run/drainlab-egress");
    await expect(two.startPod("copy")).rejects.toThrow("drainlab could not load the firewall's rules");
    await two.sh("echo {} >/etc/cni/net.d/00-other.conf");
    await expect(confineTo("other")).rejects.toThrow(/was not created[^]*plugin ptp[^]*--allow-egress all/);
  });

  test("from the journal alone, as after a kill, the nodes are put back as they were", async () => {
    observing.abort();
    expect(confinedNamespaces(network.cluster)).toEqual(["copy", "allowed", "listed", "other"]);
    await removeFirewall(network.cluster);
    for (const node of network.nodes) {
      expect(await node.sh("ls /usr/lib/cni; cksum /usr/lib/cni/ptp")).toBe(plugin);
      expect(await node.sh("nft list tables; ls /var/lib /run")).not.toContain("drainlab");
    }
    expect(confinedNamespaces(network.cluster)).toEqual([]);
  });
});

describe
  .skipIf(isSkipped)
  .concurrent(
    "a NetworkPolicy, with the firewall in the place of a network that enforces it",
    { timeout: 120_000 },
    () => {
      let network, stops;
      beforeAll(async () => {
        network = await startNetwork();
        await plane.apply(nodesOf(network));
        const enforcing = enforceWithFirewall({ ...network.cluster, api: plane.api }, "ignored");
        stops = [enforcing.stop, runCheckJobs(plane, network, (name) => name === "ignored" || enforcing.covers(name))];
      }, 120_000);
      afterAll(async () => {
        await Promise.all(stops.map((stop) => stop())).finally(network.stop);
      });

      async function confineTo(namespace: string, texts: string[], ...there: object[]) {
        await plane.apply([object("Namespace", { name: namespace }), ...there]);
        const cluster = { api: plane.api, folder: plane.folder, can: ON_USERS_CLUSTER, podImages: { node: "node" } };
        const site = { cluster, runId: "test", nodeSelector: undefined, observing: NEVER, signal: NEVER };
        return confine(namespace, parseDestinations(texts, expect.fail), site);
      }

      test("where it is enforced the run goes on, also if what is opened takes in the check's own server", async () => {
        const confinement = await confineTo("enforced", [`${OUTSIDE}:5432`, "10.244.0.0/16"]);
        const pod = await network.nodes[0].startPod("enforced");
        await vi.waitFor(async () => expect(await pod.call(OUTSIDE, 5432)).toBe("reached"), 60_000);
        expect([await pod.call(OUTSIDE, 80), await pod.call("172.18.0.1", 53)]).toEqual(["refused", "reached"]);
        expect(await confinement.explain("Pod app crashed.")).toMatch(/no way out.*--allow-egress HOST:PORT/);
        expect((await plane.call("GET", "/apis/batch/v1/namespaces/enforced/jobs")).items).toEqual([]);
      });

      test("where it is not, the run stops, whatever else is opened", async () => {
        await expect(confineTo("ignored", [OUTSIDE])).rejects.toThrow(
          /copy was not created: this cluster does not enforce network policies[^]*--allow-egress all/,
        );
      });

      test("a policy of the cluster's own that leads outside stops it too, and one for DNS does not", async () => {
        const policy = (name: string, rule: object) => ({
          ...object("NetworkPolicy", { name, namespace: "widened" }, { spec: { podSelector: {}, egress: [rule] } }),
          apiVersion: "networking.k8s.io/v1",
        });
        const theirs = [
          policy("dns", { ports: [{ port: 53, protocol: "UDP" }] }),
          policy("neighbours", { to: [{ podSelector: {} }] }),
          policy("internet", { to: [{ ipBlock: { cidr: "192.0.2.0/24" } }] }),
        ];
        await expect(confineTo("widened", [], ...theirs)).rejects.toThrow(/open a way out: internet\.\n/);
      });
    },
  );
