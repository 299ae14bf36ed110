import { join, relative } from "node:path";
import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { folderWith, planFiles, problemsOf, type Files } from "../../scenario/testing/scenario-folder.js";
import { planRun } from "../plan.js";
import { planCluster } from "./cluster.js";

/** The block is on line 3. */
const scenario = (block: string, name = "s") =>
  `formatVersion: 1\nname: ${name}\ncluster: { ${block} }\nvariants: [{ name: v }]\n`;
const clusterOf = async (block: string, cluster = {}, files: Files = {}) =>
  (await planFiles({ "s.yaml": scenario(block), ...files }, ["s.yaml"], { cluster })).cluster;

/** Two lines. */
const KIND = "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n";
const NODES = "nodes: [{ role: control-plane }, { role: worker }, { role: worker }]\n";

it("asks for nothing that was not written, so that any running cluster will do", async () => {
  expect(await clusterOf("")).toEqual({});
  expect(await planCluster({})).toEqual({});
});

it("reads each key from the block, and from a flag over that", async () => {
  const block = "kubernetes: v1.34.3, proxyMode: nftables, workers: 3, shutdownGrace: 1m, shutdownGraceCritical: 10";
  expect(await clusterOf(`${block}, setup: [one, two]`)).toEqual({
    kubernetes: "1.34.3",
    proxyMode: "nftables",
    workers: 3,
    shutdownGraceSeconds: 60,
    shutdownGraceCriticalSeconds: 10,
    setup: ["one", "two"].map((command) => ({ command, folder: expect.stringContaining("drainlab-scenario-") })),
  });
  const flags = { kubernetes: "1.33.7", workers: "6", shutdownGraceCritical: "0", setup: ["three"] };
  expect(await clusterOf(`${block}, setup: [one]`, flags)).toMatchObject({
    kubernetes: "1.33.7",
    proxyMode: "nftables",
    workers: 6,
    shutdownGraceCriticalSeconds: 0,
    setup: [{ command: "three", folder: process.cwd() }],
  });
});

it.each([
  ["kubernetes: 1.34", 'three numbers such as "1.34.3", got 1.34'],
  ["kubernetes: 1.30", 'got "1.30"'],
  ["kubernetes: 1.34.03", "three numbers"],
  ["kubernetes: 1.28.9", "from 1.29 to 1.35"],
  ["proxyMode: ipvs", "iptables or nftables"],
  ["kubeProxyMode: nftables", 'did you mean "proxyMode"?'],
  ["workers: 1", "from 2 to 6"],
  ["shutdownGrace: 11m, shutdownGraceCritical: 30s", "0 to 600 seconds"],
  ["shutdownGrace: 5, shutdownGraceCritical: 6", "cannot be more than its 5s (s.yaml:3)"],
  ["setup: make cni", "a list of shell commands"],
  ["setup: [echo next: cni]", 'in quotes if it has ": " in it'],
])("gives one message for %s", async (block, message) => {
  expect(await problemsOf(clusterOf(block))).toEqual([expect.stringContaining(message)]);
});

it("lets no mistake in the block or the flags hide another", async () => {
  const block = "workers: 9, kindConfig: gone.yaml, shutdownGraceCritical: 21";
  expect(await problemsOf(clusterOf(block, { proxyMode: "nftable", setup: [" "] }))).toEqual([
    "s.yaml:3  cluster.workers: expected a whole number from 2 to 6, got 9",
    "s.yaml:3  cluster.kindConfig: cannot read gone.yaml: there is no such file",
    "s.yaml:3  cluster.shutdownGraceCritical: is part of shutdownGrace, and cannot be more than its 20s (the default)",
    expect.stringContaining("--setup: expected a shell command"),
    '--proxy-mode: expected iptables or nftables, got "nftable"; did you mean "nftables"?',
  ]);
  expect(await problemsOf(planCluster({ shutdownGrace: "long", shutdownGraceCritical: "30" }))).toEqual([
    '--shutdown-grace: expected seconds such as 30 or "30s", got "long"',
  ]);
});

describe("several scenarios", () => {
  it("conflict exactly where they ask for different values and no flag decides", async () => {
    const workers = fc.constantFrom(undefined, 2, 3);
    await fc.assert(
      fc.asyncProperty(fc.array(workers, { minLength: 1, maxLength: 4 }), workers, async (wishes, flag) => {
        const text = wishes.map((wish, index) => scenario(wish ? `workers: ${wish}` : "", `s${index}`)).join("---\n");
        const planning = planFiles({ "s.yaml": text }, ["s.yaml"], { cluster: { workers: flag } });
        const asked = new Set(flag ? [flag] : wishes.filter(Boolean));
        if (asked.size > 1) await expect(planning).rejects.toThrow(/differs from s\.yaml:\d+.* set --workers/);
        else expect((await planning).cluster.workers).toBe([...asked][0]);
      }),
      { seed: 1, numRuns: 50 },
    );
  });

  it("agree on a kind configuration by whatever path, and on set-up commands only in one folder", async () => {
    const folder = folderWith({
      "k.yaml": KIND,
      "a.yaml": scenario("kindConfig: k.yaml, setup: [make]", "a"),
      "sub/b.yaml": scenario("kindConfig: ../k.yaml, setup: [make]", "b"),
    });
    expect(await problemsOf(planRun([relative(".", join(folder, "a.yaml")), join(folder, "sub")], {}))).toEqual([
      expect.stringMatching(/b\.yaml:3 {2}cluster\.setup: runs in another folder than .*a\.yaml:3/),
    ]);
  });
});

describe("the user's kind configuration", () => {
  const read = async (content, flags = {}) =>
    (await clusterOf("kindConfig: k.yaml", flags, { "k.yaml": content })).kindConfig;
  const text = `${KIND}networking: { disableDefaultCNI: yes }
nodes: [{ labels: { os: 22.10, edge: yes } }, { role: worker }, { role: worker }]
containerdConfigPatches:
  # none yet
kubeadmConfigPatches:
  - |
    kind: KubeletConfiguration
`;

  it.each([
    ["UTF-8", text],
    ["a BOM and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("means what it does to kind, in %s", async (_, content) => {
    expect(await read(content)).toEqual({
      kind: "Cluster",
      apiVersion: "kind.x-k8s.io/v1alpha4",
      networking: { disableDefaultCNI: true },
      nodes: [{ labels: { os: "22.10", edge: "yes" } }, { role: "worker" }, { role: "worker" }],
      kubeadmConfigPatches: ["kind: KubeletConfiguration\n"],
    });
  });

  it.each([
    ["nodes: [{ role: control-plane }, { role: worker }]", "nodes: needs one control plane and 2 to 6 workers"],
    ["nodes: [{}, {}, { role: worker }, { role: worker }]", "nodes: needs one control plane"],
    [NODES.replace("worker", "worker, image: x"), "nodes[1].image: drainlab builds the node image"],
    [NODES.replace("worker", "worker, kubeadmConfigPatches: x"), "nodes[1].kubeadmConfigPatches: expected a list"],
    ["kubeadmConfigPatches: [{ kind: InitConfiguration }]", "kubeadmConfigPatches[0]: expected a patch as text"],
    ["networking: { apiServerAddress: 0.0.0.0 }", "networking.apiServerAddress: expected 127.0.0.1"],
    ["networking: { apiServerPort: 6443 }", "networking.apiServerPort: drainlab picks a free port"],
    ["networking: { ipFamily: dual }", "networking.ipFamily: expected ipv4"],
    ['networking: { disableDefaultCNI: "true" }', "networking.disableDefaultCNI: expected true or false"],
  ])("cannot have %s", async (keys, message) => {
    expect(await problemsOf(read(KIND + keys))).toEqual([expect.stringContaining(`k.yaml:3  ${message}`)]);
  });

  it.each([
    ["", {}, "k.yaml: expected one kind configuration, got 0"],
    [`${KIND}---\n${KIND}`, {}, "k.yaml: expected one kind configuration, got 2"],
    ["- a", {}, "k.yaml:1  expected a kind configuration, got a list"],
    [KIND + NODES, { workers: "3" }, "--workers: k.yaml:3 already lists the nodes; leave one of the two out"],
  ])("refuses %j with %j", async (content, flags, message) => {
    expect(await problemsOf(read(content, flags))).toEqual([message]);
  });
});
