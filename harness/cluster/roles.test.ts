import { readFileSync } from "node:fs";
import { KubeConfig } from "@kubernetes/client-node";
import { beforeAll, describe, expect, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { NEVER, waitFor } from "../basics/wait.js";
import { cordon, uncordon } from "../disruption/undo/scheduling.js";
import { apiOf, describeApiError } from "../kube/api.js";
import { restart, scale } from "../kube/controller.js";
import { requestJson } from "../kube/raw-api.js";
import { DEFAULT_SETTINGS } from "../scenario/defaults.js";
import { noControlPlane, useControlPlane } from "../testing/control-plane.js";
import { probeConfigMap, probeJob } from "../traffic/control/probe-job.js";
import { createDeployment, createService } from "../workloads/sample/open.js";
import { APP_REF } from "../workloads/sample/sample-app.js";
import { ON_USERS_CLUSTER } from "./cluster.js";
import { STOCK_IMAGES } from "./images.js";
import { createNamespace } from "./namespaces.js";
import { fitUserTo } from "./pods/restricted.js";

const ENFORCE = "pod-security.kubernetes.io/enforce";
const HOME = "drainlab-trial";
const container = (securityContext = {}) => ({ name: "app", image: "app", securityContext });
const ORDINARY = { containers: [container({ runAsUser: 0, capabilities: { add: ["NET_BIND_SERVICE"] } })] };
const CLAIM = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
const withVolume = (source: object) => ({ ...ORDINARY, volumes: [{ name: "v", ...source }] });

const ON_THE_NODE = {
  privileged: { containers: [container({ privileged: true })] },
  "a privileged init container": { ...ORDINARY, initContainers: [{ ...container({ privileged: true }), name: "i" }] },
  SYS_ADMIN: { containers: [container({ capabilities: { add: ["SYS_ADMIN"] } })] },
  hostPID: { ...ORDINARY, hostPID: true },
  hostIPC: { ...ORDINARY, hostIPC: true },
  hostNetwork: { ...ORDINARY, hostNetwork: true },
  hostPath: withVolume({ hostPath: { path: "/" } }),
  flexVolume: withVolume({ flexVolume: { driver: "a/b" } }),
  gitRepo: withVolume({ gitRepo: { repository: "x" } }),
  "a claim on a named volume": withVolume({
    ephemeral: { volumeClaimTemplate: { spec: { ...CLAIM, volumeName: "theirs" } } },
  }),
};

const KINDS = ["deployments", "statefulsets", "daemonsets", "jobs"];

/** The path and the body that create a controller of such pods. */
function controller(kind: string, spec: object, namespace = HOME, more = {}): [string, object] {
  const [labels, isJob] = [{ app: "app" }, kind === "jobs"];
  const template = { metadata: { labels }, spec: { ...spec, restartPolicy: isJob ? "Never" : "Always" } };
  return [
    `/apis/${isJob ? "batch" : "apps"}/v1/namespaces/${namespace}/${kind}`,
    {
      metadata: { generateName: "app-" },
      spec: { template, ...(!isJob && { selector: { matchLabels: labels } }), ...more },
    },
  ];
}

describe.skipIf(noControlPlane)("the shipped roles, on a real API server", () => {
  const plane = useControlPlane({ controllers: ["deployment-controller", "replicaset-controller", "job-controller"] });
  let cluster;

  /** As the shipped account. Resolves with "allowed", or with the refusal. */
  const send = (method: string, path: string, body?: object) =>
    requestJson(cluster.api, path, { method, body: body && JSON.stringify(body), signal: NEVER }).then(
      () => "allowed",
      describeApiError,
    );
  const create = (path: string, body: object) => send("POST", `${path}?dryRun=All`, body);
  const namespace = (name: string, labels = {}) => ({
    apiVersion: "v1",
    kind: "Namespace",
    metadata: { name, labels },
  });
  const podsIn = async (name: string) => (await plane.call("GET", `/api/v1/namespaces/${name}/pods`)).items;
  const until = async (test: () => Promise<unknown>) => expect(await waitFor(test, { timeoutMs: 60_000 })).toBeTruthy();
  const grant = (rules: object[]) =>
    plane.apply([
      { apiVersion: "rbac.authorization.k8s.io/v1", kind: "ClusterRole", metadata: { name: "more" }, rules },
    ]);

  beforeAll(async () => {
    for (const role of ["watch", "verify", "drain"])
      await plane.apply(readFileSync(packageFile("rbac", `${role}.yaml`), "utf8"));
    await plane.apply([namespace("shop"), namespace("drainlab-older")]);
    await plane.apply([
      { apiVersion: "v1", kind: "Node", metadata: { name: "worker" }, spec: { podCIDR: "10.1.0.0/24" } },
    ]);
    for (const name of ["shop", "drainlab-older"])
      await plane.call("POST", `/api/v1/namespaces/${name}/pods`, { metadata: { name: "app" }, spec: ORDINARY });
    await plane.addServiceAccountContext("drainlab-system", "drainlab");
    const config = new KubeConfig();
    config.loadFromFile(plane.kubeconfig);
    config.setCurrentContext("drainlab");
    cluster = { api: apiOf(config), can: ON_USERS_CLUSTER, podImages: STOCK_IMAGES, folder: plane.folder };
    // A policy takes a moment to come into force.
    await until(async () => /drainlab may/.test(await create("/api/v1/namespaces", namespace("other"))));
    await until(async () => /drainlab may/.test(await relabelNode()));
    await createNamespace(cluster, HOME, "run");
    await plane.call("POST", `/api/v1/namespaces/${HOME}/pods`, { metadata: { name: "app" }, spec: ORDINARY });
  }, 180_000);

  const patchNode = (body: object) => send("PATCH", "/api/v1/nodes/worker?dryRun=All", body);
  const relabelNode = () => patchNode({ metadata: { labels: { role: "trusted" } } });

  test.each(Object.entries(ON_THE_NODE))("refuse %s, in every kind of controller", async (_, spec) => {
    for (const kind of KINDS) expect(await create(...controller(kind, spec))).toMatch(/drainlab may/);
  });

  test("refuse it as a later change to a controller", async () => {
    const [path, body] = controller("daemonsets", ORDINARY);
    expect(await send("POST", path, { ...body, metadata: { name: "later" } })).toBe("allowed");
    const change = { spec: { template: { spec: { hostPID: true } } } };
    expect(await send("PATCH", `${path}/later`, change)).toMatch(/drainlab may/);
  });

  test("leave a controller with no pod where only Pod Security objects", async () => {
    await createNamespace(cluster, "drainlab-unconfined", "run");
    const spec = { containers: [container({ seccompProfile: { type: "Unconfined" } })] };
    expect(await send("POST", ...controller("deployments", spec, "drainlab-unconfined"))).toBe("allowed");
    const events = () => plane.call("GET", "/api/v1/namespaces/drainlab-unconfined/events");
    await until(async () => JSON.stringify(await events()).includes("violates PodSecurity"));
    expect(await podsIn("drainlab-unconfined")).toEqual([]);
  });

  test.each([
    ["with no Pod Security level", {}],
    ["that is privileged", { [ENFORCE]: "privileged" }],
    ["that OpenShift would exempt", { [ENFORCE]: "baseline", "openshift.io/run-level": "0" }],
  ])("refuse a namespace %s", async (_, labels) => {
    expect(await create("/api/v1/namespaces", namespace("drainlab-new", labels))).toMatch(/drainlab may/);
  });

  test.each(["shop", "drainlab-older", "drainlab-system"])("refuse any pod in %s", async (name) => {
    expect(await create(...controller("jobs", ORDINARY, name))).toMatch(/drainlab may/);
  });

  test("refuse to reach into other namespaces, or to remove the account's own", async () => {
    for (const name of ["shop", "drainlab-older"])
      expect(await send("GET", `/api/v1/namespaces/${name}/pods/app/portforward?ports=80`)).toMatch(/drainlab may/);
    expect(await send("DELETE", "/api/v1/namespaces/shop/pods?dryRun=All")).toMatch(/drainlab may/);
    expect(await send("DELETE", "/api/v1/namespaces/drainlab-system?dryRun=All")).toMatch(/drainlab may/);
  });

  test("refuse a Service with an outside address, and a claim that picks its volume", async () => {
    for (const spec of [{ externalIPs: ["192.0.2.1"] }, { type: "NodePort" }, { type: "LoadBalancer" }]) {
      const body = { metadata: { name: "s" }, spec: { ...spec, ports: [{ port: 80 }] } };
      expect(await create(`/api/v1/namespaces/${HOME}/services`, body)).toMatch(/drainlab may/);
    }
    for (const pick of [
      { volumeName: "theirs" },
      { selector: { matchLabels: { a: "b" } } },
      { storageClassName: "" },
    ]) {
      const claim = { metadata: { name: "c" }, spec: { ...CLAIM, ...pick } };
      expect(await create(`/api/v1/namespaces/${HOME}/persistentvolumeclaims`, claim)).toMatch(/drainlab may/);
      const set = controller("statefulsets", ORDINARY, HOME, { volumeClaimTemplates: [claim] });
      expect(await create(...set)).toMatch(/drainlab may/);
    }
  });

  test("allow a cordon, and no other change to a node", async () => {
    await cordon(cluster, "worker");
    expect((await plane.call("GET", "/api/v1/nodes/worker")).spec.unschedulable).toBe(true);
    await uncordon(cluster, "worker");
    expect(await relabelNode()).toMatch(/drainlab may/);
    expect(await patchNode({ spec: { taints: [{ key: "a", effect: "NoExecute" }] } })).toMatch(/drainlab may/);
    expect(await patchNode({ metadata: { annotations: { a: "b" } } })).toMatch(/drainlab may/);
    const owner = { apiVersion: "v1", kind: "Namespace", name: "gone", uid: "1" };
    expect(await patchNode({ metadata: { ownerReferences: [owner] } })).toMatch(/drainlab may/);
  });

  test("allow an ordinary workload that runs as root, and all that is done to it", async () => {
    await createNamespace(cluster, "drainlab-root", "run", { labels: { [ENFORCE]: "privileged" } });
    const root = "/api/v1/namespaces/drainlab-root";
    expect((await plane.call("GET", root)).metadata.labels[ENFORCE]).toBe("baseline");
    const spec = withVolume({ ephemeral: { volumeClaimTemplate: { spec: CLAIM } } });
    for (const kind of KINDS) expect(await send("POST", ...controller(kind, spec, "drainlab-root"))).toBe("allowed");
    const metadata = { name: "app" };
    const others = { secrets: {}, configmaps: {}, serviceaccounts: {}, persistentvolumeclaims: { spec: CLAIM } };
    for (const [kind, rest] of Object.entries(others))
      expect(await create(`${root}/${kind}`, { metadata, ...rest })).toBe("allowed");
    const policy = { metadata, spec: { podSelector: {}, policyTypes: ["Egress"] } };
    expect(await create("/apis/networking.k8s.io/v1/namespaces/drainlab-root/networkpolicies", policy)).toBe("allowed");

    await until(async () => (await podsIn("drainlab-root")).length === 2);
    const [{ name }] = (await podsIn("drainlab-root")).map((pod) => pod.metadata);
    expect(await send("PATCH", `${root}/pods/${name}`, { metadata: { annotations: { a: "b" } } })).toBe("allowed");
    // It has no node to forward to, which is found only after it has been admitted.
    expect(await send("GET", `${root}/pods/${name}/portforward?ports=80`)).toMatch(/does not have a host/);
    const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata };
    expect(await create("/api/v1/namespaces/shop/pods/app/eviction", eviction)).toBe("allowed");
    for (const path of [`${root}/pods/${name}`, `${root}/pods`, root])
      expect(await send("DELETE", path)).toBe("allowed");
  });

  test("allow a run's lease, and no write to anyone else's", async () => {
    const leases = (name: string) => `/apis/coordination.k8s.io/v1/namespaces/${name}/leases`;
    const lease = { metadata: { name: "run" } };
    expect([
      await send("POST", leases(HOME), lease),
      await send("PATCH", `${leases(HOME)}/run`, { spec: { holderIdentity: "run" } }),
      await send("GET", "/apis/coordination.k8s.io/v1/leases"),
      await send("DELETE", `${leases(HOME)}/run`),
      await send("GET", `/apis/networking.k8s.io/v1/namespaces/${HOME}/networkpolicies`),
    ]).toEqual(Array(5).fill("allowed"));
    expect(await create(leases("kube-system"), lease)).toMatch(/drainlab may/);
  });

  /** The pods of a sample app and of the probe, made as a run makes them, under `restricted`. */
  async function ourPodsIn(namespace: string) {
    await createNamespace(cluster, namespace, "run", { labels: { [ENFORCE]: "restricted" } });
    const settings = { ...DEFAULT_SETTINGS, replicas: 1, sidecar: "native", budget: { minAvailable: 1 } };
    await createService(cluster, namespace);
    const refusal = await createDeployment(
      cluster,
      namespace,
      { app: "node", settings, patches: [] },
      { signal: NEVER },
    );
    expect(refusal).toBeUndefined();
    const plan = { namespace, name: "probe", runId: "run", placement: {}, targets: [], count: 1, script: {} };
    await cluster.api.core.createNamespacedConfigMap({ namespace, body: await probeConfigMap(plan) });
    const job = probeJob(cluster, { ...plan, deadlineSeconds: 1 });
    await fitUserTo(cluster.api, job.spec.template.spec, NEVER);
    await cluster.api.batch.createNamespacedJob({ namespace, body: job });
    await until(async () => (await podsIn(namespace)).length === 2);
    return (await podsIn(namespace)).map(({ spec }) => spec.securityContext.runAsUser);
  }

  test("allow drainlab's own pods under restricted, with a user id", async () => {
    expect(await ourPodsIn("drainlab-own")).toEqual([1000, 1000]);
    await restart(cluster.api, "drainlab-own", APP_REF);
    await scale(cluster.api, "drainlab-own", APP_REF, 0);
  });

  test("where OpenShift's API is served, they leave their user id to the cluster", async () => {
    const names = { plural: "securitycontextconstraints", singular: "scc", kind: "SecurityContextConstraints" };
    const versions = [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }];
    await plane.call("POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", {
      metadata: { name: `${names.plural}.security.openshift.io` },
      spec: { group: "security.openshift.io", scope: "Cluster", names, versions },
    });
    await until(() => plane.call("GET", "/apis/security.openshift.io/v1").catch(() => false));
    expect(await ourPodsIn("drainlab-openshift")).toEqual([undefined, undefined]);
  });

  test("still refuse it all when someone grants the account more", async () => {
    const debug = { spec: { ephemeralContainers: [{ ...container({ privileged: true }), name: "debug" }] } };
    const pods = `/api/v1/namespaces/${HOME}/pods`;
    const tries = async () => [
      await send("PATCH", `${pods}/app/ephemeralcontainers?dryRun=All`, debug),
      await create(pods, { metadata: { name: "bare" }, spec: ON_THE_NODE.hostPath }),
      await send("PATCH", `/api/v1/namespaces/${HOME}`, { metadata: { labels: { [ENFORCE]: "privileged" } } }),
      await send("PATCH", `/api/v1/namespaces/${HOME}`, { metadata: { labels: { [ENFORCE]: null } } }),
    ];
    for (const answer of await tries()) expect(answer).toMatch(/cannot (patch|create)|drainlab may/);

    const resources = ["pods", "pods/ephemeralcontainers", "namespaces"];
    await grant([{ apiGroups: [""], resources, verbs: ["create", "patch"] }]);
    await plane.call("POST", "/apis/rbac.authorization.k8s.io/v1/clusterrolebindings", {
      metadata: { name: "more" },
      roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: "more" },
      subjects: [{ kind: "ServiceAccount", name: "drainlab", namespace: "drainlab-system" }],
    });
    await until(async () => (await create(pods, { metadata: { name: "bare" }, spec: ORDINARY })) === "allowed");
    for (const answer of await tries()) expect(answer).toMatch(/drainlab may|violates PodSecurity/);
  });
});
