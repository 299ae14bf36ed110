import fc from "fast-check";
import { expect, it } from "vitest";
import { parse, stringify } from "yaml";
import { bringsOwnNetwork, checkConfinement, kindConfig } from "./kind-config.js";

const PORT = 40_000;
const kubeletPatch = (fields) => stringify({ kind: "KubeletConfiguration", ...fields });
const jsonPatch = (fields) => ({
  kind: "KubeletConfiguration",
  patch: stringify(Object.entries(fields).map(([key, value]) => ({ op: "add", path: `/${key}`, value }))),
});

/** Applies patches in kind's order: the cluster's before the node's, and merge patches before JSON patches. */
function kubeletOf(config, node = config.nodes[0]) {
  const changes = [config, node].flatMap(({ kubeadmConfigPatches = [], kubeadmConfigPatchesJSON6902 = [] }) => [
    ...kubeadmConfigPatches.map((patch) => parse(patch)).filter(({ kind }) => kind === "KubeletConfiguration"),
    ...kubeadmConfigPatchesJSON6902.flatMap(({ patch }) =>
      parse(patch).map((op) => ({ [op.path.slice(1)]: op.value })),
    ),
  ]);
  return Object.assign({}, ...changes);
}

it("has a control plane and two workers, with the API on this machine only", async () => {
  expect(await kindConfig("kindest", {}, PORT)).toEqual({
    kind: "Cluster",
    apiVersion: "kind.x-k8s.io/v1alpha4",
    nodes: [{ role: "control-plane" }, { role: "worker" }, { role: "worker" }],
    networking: { apiServerAddress: "127.0.0.1", apiServerPort: PORT, kubeProxyMode: "iptables" },
    kubeadmConfigPatches: ["kube-api-qps", "shutdownGrace", "RootlessControlPlane"].map((text) =>
      expect.stringContaining(text),
    ),
  });
});

it.each([
  ["kindest", { kindConfig: {} }],
  ["kindest", { setup: [{ command: "true", folder: "." }] }],
  ["kindest", { kubernetes: "1.35.0" }],
  ["packages", {}],
] as const)("leaves the control plane root on %s with %j", async (image, spec) => {
  expect(stringify(await kindConfig(image, spec, PORT))).not.toContain("RootlessControlPlane");
});

it("keeps the user's file, and lets their other options override it", async () => {
  const own = { featureGates: { A: true }, networking: { kubeProxyMode: "none", podSubnet: "10.9.0.0/16" } };
  expect(await kindConfig("kindest", { kindConfig: own }, PORT)).toMatchObject(own);
  expect(await kindConfig("kindest", { kindConfig: own, proxyMode: "nftables", workers: 3 }, PORT)).toMatchObject({
    nodes: { length: 4 },
    networking: { kubeProxyMode: "nftables", podSubnet: "10.9.0.0/16" },
  });
});

const oneMinute = { kubeadmConfigPatches: [kubeletPatch({ shutdownGracePeriod: "60s" })] };

it.each([
  [{}, "20s", "5s"],
  [{ shutdownGraceSeconds: 30 }, "30s", "7s"],
  [{ shutdownGraceSeconds: 0 }, "0s", "0s"],
  [{ shutdownGraceCriticalSeconds: 0 }, "20s", "0s"],
  [{ kindConfig: oneMinute }, "60s", "5s"],
  [{ kindConfig: oneMinute, shutdownGraceCriticalSeconds: 10 }, "60s", "10s"],
  [{ kindConfig: { nodes: [oneMinute] }, shutdownGraceSeconds: 8 }, "8s", "2s"],
])("gives %j a shutdown budget of %s, with %s for critical pods", async (spec, whole, critical) => {
  expect(kubeletOf(await kindConfig("kindest", spec, PORT))).toMatchObject({
    shutdownGracePeriod: whole,
    shutdownGracePeriodCriticalPods: critical,
  });
});

it("lets the node image win on every node, wherever the user's file contradicts it", async () => {
  const fields = { cgroupDriver: "systemd", oomScoreAdj: -999 };
  const some = (shape) => fc.record(shape, { requiredKeys: [], noNullPrototype: true });
  const kubeadmConfigPatches = fc.constant([kubeletPatch(fields)]);
  const own = some({
    kubeadmConfigPatches,
    kubeadmConfigPatchesJSON6902: fc.constant([jsonPatch(fields)]),
    networking: some({ disableDefaultCNI: fc.boolean() }),
    nodes: fc.array(some({ kubeadmConfigPatches }), { minLength: 3, maxLength: 4 }),
  });
  await fc.assert(
    fc.asyncProperty(own, async (file) => {
      const spec = { kindConfig: structuredClone(file) };
      const config = await kindConfig("packages", spec, PORT);
      expect(config.networking).toMatchObject({ disableDefaultCNI: true, apiServerAddress: "127.0.0.1" });
      for (const node of config.nodes) {
        expect(kubeletOf(config, node)).toMatchObject({ cgroupDriver: "cgroupfs", oomScoreAdj: 0 });
      }
      // A running cluster is later compared with the spec.
      expect(spec.kindConfig).toEqual(file);
      expect(bringsOwnNetwork(spec)).toBe(file.networking?.disableDefaultCNI ?? false);
    }),
    { seed: 1, numRuns: 50 },
  );
});

it.each([
  ["extraMounts", { hostPath: "/srv", containerPath: "/srv" }],
  ["kubeadmConfigPatchesJSON6902", jsonPatch({ oomScoreAdj: -999 })],
])("refuses a node's %s for the packages image only", (key, entry) => {
  const check = (image, entries) => () => checkConfinement(image, { kindConfig: { nodes: [{}, { [key]: entries }] } });
  expect(check("packages", [entry])).toThrow(key);
  expect(check("packages", [])).not.toThrow();
  expect(check("kindest", [entry])).not.toThrow();
});
