import { describe, expect, test } from "vitest";
import { problemsOf } from "../../scenario/testing/scenario-folder.js";
import { other } from "../lint/testing/manifests.js";
import { planned, runner, THEIRS, web } from "../testing/planned.js";

const [K8S, CALICO, CILIUM] = ["networking.k8s.io/v1", "projectcalico.org/v3", "cilium.io/v2"];
const [ingress, egress] = [[{ from: "a" }], [{}]];

describe.each([{}, THEIRS])("the input's policies, with %j", (targetCluster) => {
  async function policyOf(apiVersion: string, kind: string, fields: object) {
    const policy = { apiVersion, kind, metadata: { name: "p" }, ...fields };
    const { made, notes } = await planned([...web(), policy], { ...targetCluster, include: [kind] });
    return { policy: made.get(`${kind.toLowerCase()}/p`), notes };
  }

  test.each([
    [K8S, "NetworkPolicy", { ingress, egress }, { ingress }],
    [K8S, "NetworkPolicy", { egress }, {}],
    [K8S, "NetworkPolicy", { policyTypes: ["Ingress", "Egress"] }, { policyTypes: ["Ingress"] }],
    [CALICO, "NetworkPolicy", { types: ["Ingress", "Egress"], ingress, egress }, { types: ["Ingress"], ingress }],
    [CILIUM, "CiliumNetworkPolicy", { ingress, egress, egressDeny: egress }, { ingress }],
  ])("%s %s %j keeps only its ingress side", async (apiVersion, kind, spec, left) => {
    const { policy, notes } = await policyOf(apiVersion, kind, { spec });
    expect(policy?.spec).toEqual(left);
    expect(notes).toContain("the egress rules are removed");
  });

  // With no type left, Kubernetes would take it for one that admits nobody.
  test.each([
    [K8S, "NetworkPolicy", { spec: { policyTypes: ["Egress"], ingress, egress } }],
    [CALICO, "NetworkPolicy", { spec: { egress } }],
    [CILIUM, "CiliumNetworkPolicy", { specs: [{ egress }] }],
    [CILIUM, "CiliumClusterwideNetworkPolicy", { spec: { ingress, egress } }],
    ["networking.gke.io/v1alpha1", "FQDNNetworkPolicy", { spec: { egress } }],
  ])("%s %s %j is left out", async (apiVersion, kind, fields) => {
    expect((await policyOf(apiVersion, kind, fields)).policy).toBeUndefined();
  });

  test("each of Cilium's specs loses its egress side", async () => {
    const { policy } = await policyOf(CILIUM, "CiliumNetworkPolicy", { specs: [{ egress }, { ingress, egress }] });
    expect(policy?.specs).toEqual([{ ingress }]);
  });

  test("one with no egress side gets no note", async () => {
    const { policy, notes } = await policyOf(K8S, "NetworkPolicy", { spec: { ingress } });
    expect(policy?.spec).toEqual({ ingress });
    expect(notes).not.toContain("egress");
  });
});

describe("what no policy confines", () => {
  const annotations = { "k8s.v1.cni.cncf.io/networks": "lan" };
  const template = {
    metadata: { labels: { app: "web" }, annotations },
    spec: { containers: [{ name: "web", ports: [] }] },
  };
  const hook = { lifecycle: { preStop: { httpGet: { host: "lb.example.com", port: 81 } } } };

  test.each([
    ["hostNetwork", { pod: { hostNetwork: true } }, "all"],
    ["a second network", { spec: { template } }, "all"],
    ["kubelet", { container: hook }, "lb.example.com:81"],
    ["kubelet", { container: { livenessProbe: { tcpSocket: { host: "10.1.1.1", port: 81 } } } }, "10.1.1.1:81"],
  ])("%s is refused, with the flag that lets it through", async (cause, parts, flag) => {
    const problems = await problemsOf(planned(web(parts), { allow: ["db.example.com", "all:443"] }));
    expect(problems).toEqual([expect.stringMatching(`in.yaml:1 .*${cause}.*--allow-egress ${flag}`)]);
    expect(await problemsOf(planned(web(parts), { allow: [flag] }))).toEqual([]);
  });

  test("on a user's cluster hostNetwork takes ports too, and no flag lets it through", async () => {
    const problems = await problemsOf(planned(web({ pod: { hostNetwork: true } }), { ...THEIRS, allow: ["all"] }));
    expect(problems).toEqual([expect.stringContaining("would take a node's ports")]);
  });

  test("it is no problem in what the copy leaves out", async () => {
    const unknown = { ...other("Agent", { hostNetwork: true, containers: [] }), apiVersion: "example.com/v1" };
    const input = [...web(), runner("agent", { kind: "DaemonSet", pod: { hostNetwork: true } }), unknown];
    expect(await problemsOf(planned(input, { exclude: ["agent"] }))).toEqual([]);
    expect((await problemsOf(planned(input, { ...THEIRS, include: ["agent"] }))).join()).toContain(
      "agent/web has host",
    );
  });
});
