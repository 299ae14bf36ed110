import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { NEVER } from "../basics/wait.js";
import { ON_USERS_CLUSTER } from "../cluster/cluster.js";
import { STOCK_IMAGES } from "../cluster/images.js";
import { planVerify } from "../plan/own-service/verify.js";
import { DEFAULT_SETTINGS, DEFAULT_STREAMS } from "../scenario/defaults.js";
import { DEFAULT_REQUEST } from "../scenario/requests.js";
import { folderWith } from "../scenario/testing/scenario-folder.js";
import { noControlPlane, useControlPlane } from "../testing/control-plane.js";
import { object } from "../testing/object.js";
import { openWorkload } from "./open.js";

const labels = { app: "web" };
const template = (pod = {}) => ({
  metadata: { labels },
  spec: { containers: [{ name: "web", image: "web:1", ports: [{ containerPort: 80 }] }], ...pod },
});
const web = (kind = "Deployment", spec = {}) =>
  object("apps/v1", kind, "web", { spec: { selector: { matchLabels: labels }, template: template(), ...spec } });
const service = (spec = {}) =>
  object("v1", "Service", "web", { spec: { selector: labels, ports: [{ port: 80 }], ...spec } });

describe.skipIf(noControlPlane)("on a real API server", { timeout: 60_000 }, () => {
  const plane = useControlPlane();
  const get = (path: string) => plane.call("GET", path);
  const namesAt = async (path: string) => (await get(path)).items.map(({ metadata }) => metadata.name);
  const deploymentsIn = (namespace: string) => namesAt(`/apis/apps/v1/namespaces/${namespace}/deployments`);
  const phaseOf = async (namespace: string) => (await get(`/api/v1/namespaces/${namespace}`)).status.phase;
  const clusterIpOf = async (namespace: string, name: string) =>
    (await get(`/api/v1/namespaces/${namespace}/services/${name}`)).spec.clusterIP;

  async function open(namespace: string, given: object, more = {}) {
    const observing = new AbortController();
    onTestFinished(() => observing.abort());
    const recorder = { repeat: 0, write() {}, finish() {} };
    const spec = { app: "node", settings: DEFAULT_SETTINGS, patches: [], readyTimeoutSeconds: 10, namespace, recorder };
    const cluster = { api: plane.api, can: ON_USERS_CLUSTER, podImages: STOCK_IMAGES, folder: folderWith({}) };
    const context = { cluster, runId: "test", egress: [], observing: observing.signal, signal: NEVER };
    return openWorkload({ ...spec, traffic: { streams: DEFAULT_STREAMS }, ...given }, { ...context, ...more });
  }

  /** There is no network to enforce a policy, so the copy may reach everything. */
  async function openCopyOf(namespace: string, objects: object[]) {
    const folder = folderWith({ "web.yaml": objects.map((it) => JSON.stringify(it)).join("\n---\n") });
    const manifests = [join(folder, "web.yaml")];
    const { trials, inputs } = await planVerify({ manifests, allowEgress: ["all"] });
    const given = { ...trials[0], readyTimeoutSeconds: 10, input: inputs.ofTrials.get(trials[0].id) };
    return open(namespace, given, { egress: inputs.egress });
  }

  test("a sample app gets its Service when it is opened, and its Deployment only when it is deployed", async () => {
    const namespaceMetadata = { labels: { team: "shop" }, annotations: { "drainlab/trial": "a/b/rollout" } };
    const workload = await open("sample", { namespaceMetadata, victim: "worker-2" });
    expect((await get("/api/v1/namespaces/sample")).metadata).toMatchObject(namespaceMetadata);
    expect(workload).toMatchObject({
      service: `${await clusterIpOf("sample", "app")}:8080`,
      controller: { kind: "Deployment", name: "app" },
      isUsers: false,
      isReadOnly: false,
      triesHolding: false,
      deploySeconds: 10,
    });
    expect(workload.requestsToTry).toBeUndefined();
    expect(await deploymentsIn("sample")).toEqual([]);

    expect(await workload.deploy()).toBeUndefined();
    const { spec } = await get("/apis/apps/v1/namespaces/sample/deployments/app");
    expect(spec.replicas).toBe(workload.replicas());
    expect(JSON.stringify(spec.template.spec.affinity)).toContain("worker-2");
    await expect.poll(() => workload.view.controllers.size, { timeout: 10_000 }).toBe(1);
    expect(await workload.explainUnready()).toContain("0 pods exist");

    await workload.remove();
    expect(await phaseOf("sample")).toBe("Terminating");
  });

  test("a sample app that the API server refuses says why", async () => {
    const workload = await open("refused-sample", { settings: { ...DEFAULT_SETTINGS, replicas: -1 } });
    expect(await workload.deploy()).toMatch(/^Its Deployment was refused: .*spec\.replicas/s);
  });

  test("a copy is deployed with its configuration into a namespace of its own", async () => {
    const settings = object("v1", "ConfigMap", "settings", { data: { colour: "blue" } });
    const workload = await openCopyOf("copy", [web("Deployment", { replicas: 3 }), service(), settings]);
    expect(workload).toMatchObject({
      service: `${await clusterIpOf("copy", "web")}:80`,
      controller: { kind: "Deployment", name: "web" },
      isUsers: true,
      isReadOnly: false,
      sharesVolume: false,
      requestsToTry: { host: "web" },
      triesHolding: true,
      deploySeconds: 30,
    });
    expect(workload.replicas()).toBe(3);
    expect(await workload.confinement.explain("It crashed.")).toBe("It crashed.");
    expect(await deploymentsIn("copy")).toEqual([]);

    expect(await workload.deploy()).toBeUndefined();
    expect(await deploymentsIn("copy")).toEqual(["web"]);
    expect(await namesAt("/api/v1/namespaces/copy/configmaps")).toContain("settings");

    await workload.remove();
    expect(await phaseOf("copy")).toBe("Terminating");
  });

  test("a copy whose Service is refused has no address, and deploys nothing", async () => {
    const workload = await openCopyOf("refused-copy", [web(), service({ misspelt: true })]);
    expect(workload.service).toBe("");
    expect(await workload.deploy()).toMatch(/^The cluster refused service\/web: .*misspelt/s);
    expect(await deploymentsIn("refused-copy")).toEqual([]);
  });

  test("a copy of a DaemonSet waits for as many pods as its controller wants", async () => {
    const workload = await openCopyOf("daemons", [web("DaemonSet"), service()]);
    await workload.deploy();
    expect(workload.replicas()).toBe(Infinity);
    const status = { desiredNumberScheduled: 4 };
    await plane.call("PATCH", "/apis/apps/v1/namespaces/daemons/daemonsets/web/status", { status });
    await expect.poll(() => workload.replicas(), { timeout: 10_000 }).toBe(4);
  });

  test("a copy knows that its pods share a volume claim, and that a headless Service has no address", async () => {
    const volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
    const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    const workload = await openCopyOf("shared", [
      web("Deployment", { template: template({ volumes }) }),
      service({ clusterIP: "None" }),
      object("v1", "PersistentVolumeClaim", "data", { spec }),
    ]);
    expect(workload).toMatchObject({ sharesVolume: true, service: "" });
  });

  test("a live Service is only watched: opening, deploying and removing it change nothing", async () => {
    const ownerReferences = [{ apiVersion: "batch/v1", kind: "Job", name: "migrate", uid: "1" }];
    const pod = (metadata: object) => ({ apiVersion: "v1", kind: "Pod", ...template(), metadata });
    await plane.apply([
      web(),
      service(),
      pod({ name: "web-1", labels }),
      pod({ name: "migrate-1", labels, ownerReferences }),
      pod({ name: "other-1" }),
    ]);
    const paths = ["/api/v1/namespaces", "/api/v1/pods", "/api/v1/services", "/apis/apps/v1/deployments"];
    const everything = () => Promise.all(paths.map(async (path) => (await get(path)).items));
    const before = await everything();

    const clusterIP = await clusterIpOf("default", "web");
    const watched = { namespace: "default", selector: labels, clusterIP, url: "http://shop.example/" };
    const input = { kind: "live", watched, requests: [DEFAULT_REQUEST], serviceTarget: { service: "web", port: 80 } };
    const workload = await open("never-created", { app: "user", input });
    expect(workload).toMatchObject({
      service: `${clusterIP}:80`,
      url: watched.url,
      isUsers: true,
      isReadOnly: true,
      requestsToTry: input,
      triesHolding: false,
    });
    expect([...workload.view.pods.values()].map(({ metadata }) => metadata.name)).toEqual(["web-1"]);
    expect(workload.view.controllers.size).toBe(1);

    expect(await workload.deploy()).toBeUndefined();
    await workload.remove();
    expect(await everything()).toEqual(before);
  });
});
