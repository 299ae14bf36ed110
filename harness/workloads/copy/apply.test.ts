import { readFileSync } from "node:fs";
import { join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../basics/package-files.js";
import { NEVER } from "../../basics/wait.js";
import { ON_USERS_CLUSTER } from "../../cluster/cluster.js";
import { STOCK_IMAGES } from "../../cluster/images.js";
import { apiOf } from "../../kube/api.js";
import { planVerify } from "../../plan/own-service/verify.js";
import { folderWith } from "../../scenario/testing/scenario-folder.js";
import { noControlPlane, useControlPlane } from "../../testing/control-plane.js";
import { object } from "../../testing/object.js";
import { checkAccess } from "../access.js";
import { openWorkload } from "../open.js";

const labels = { app: "web" };
const config = (name: string, data: object) => object("v1", "ConfigMap", name, { data });
const web = (container: object, spec = {}) =>
  object("apps/v1", "Deployment", "web", {
    spec: {
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [{ name: "web", ...container }] } },
      ...spec,
    },
  });
const service = (targetPort: number) =>
  object("v1", "Service", "web", { spec: { selector: labels, ports: [{ port: 80, targetPort }] } });
const hook = (name: string, event: string) =>
  object("batch/v1", "Job", name, {
    metadata: { name, annotations: { "helm.sh/hook": event } },
    spec: { template: { spec: { restartPolicy: "Never", containers: [{ name, image: "hook:1" }] } } },
  });

const OLD = [web({ image: "web:1" }), service(80), config("both", { a: "1", b: "1" }), config("old", {})];
const NEW = [
  web(
    { image: "web:2", lifecycle: { preStop: { sleep: { seconds: 5 } } } },
    { replicas: 3, strategy: { type: "Recreate" } },
  ),
  service(8080),
  config("both", { a: "2" }),
  config("new", {}),
];

describe.skipIf(noControlPlane)("an upgrade, on a real API server", { timeout: 90_000 }, () => {
  const plane = useControlPlane();
  const until = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 100 });
  const clusterOf = (api) => ({ api, can: ON_USERS_CLUSTER, podImages: STOCK_IMAGES, folder: folderWith({}) });

  /** There is no network to enforce a policy, so the copy may reach everything. */
  function planOf(old: object[], own: object[]) {
    const yamlOf = (objects: object[]) => objects.map((it) => JSON.stringify(it)).join("\n---\n");
    const folder = folderWith({ "old.yaml": yamlOf(old), "new.yaml": yamlOf(own) });
    return planVerify({
      from: [join(folder, "old.yaml")],
      manifests: [join(folder, "new.yaml")],
      allowEgress: ["all"],
    });
  }

  async function installed(namespace: string, old: object[], own: object[], api = plane.api) {
    const { trials, inputs } = await planOf(old, own);
    const observing = new AbortController();
    onTestFinished(() => observing.abort());
    const recorder = { repeat: 0, write() {}, finish() {} };
    const workload = await openWorkload(
      { ...trials[0], readyTimeoutSeconds: 30, input: inputs.ofTrials.get(trials[0].id), namespace, recorder },
      { cluster: clusterOf(api), runId: "test", egress: inputs.egress, observing: observing.signal, signal: NEVER },
    );
    expect(await workload.deploy()).toBeUndefined();
    const get = (root: string, rest: string) => plane.call("GET", `${root}/namespaces/${namespace}/${rest}`);
    const deployment = async () => (await get("/apis/apps/v1", "deployments/web")).spec;
    return {
      workload,
      image: async () => (await deployment()).template.spec.containers[0].image,
      jobs: async () => (await get("/apis/batch/v1", "jobs")).items.map(({ metadata }) => metadata.name),
      state: async () => ({
        deployment: await deployment(),
        service: (await get("/api/v1", "services/web")).spec,
        configs: Object.fromEntries(
          (await get("/api/v1", "configmaps")).items.map((it) => [it.metadata.name, it.data ?? {}]),
        ),
      }),
      /** No pod runs here, so this waits for a running Job of that name, and returns what ends it. */
      async end(name: string, type: "Complete" | "Failed" = "Complete") {
        await until(async () => expect((await get("/apis/batch/v1", `jobs/${name}`)).status).toEqual({}));
        const now = new Date().toISOString();
        const types = [type === "Complete" ? "SuccessCriteriaMet" : "FailureTarget", type];
        const conditions = types.map((type) => ({ type, status: "True" }));
        const status = { startTime: now, ...(type === "Complete" && { completionTime: now }), conditions };
        return () => plane.call("PATCH", `/apis/batch/v1/namespaces/${namespace}/jobs/${name}/status`, { status });
      },
    };
  }

  test("leaves what a new install of that version would, at the same address, and so does the rollback", async () => {
    const { workload, state } = await installed("both-ways", OLD, NEW);
    const before = await state();
    expect(workload.replicas()).toBe(1);
    const fresh = await (await installed("fresh", NEW, OLD)).state();
    const { clusterIP, clusterIPs } = before.service;
    for (let repeat = 1; repeat <= 2; repeat++) {
      expect(await workload.changeVersion("upgrade")).toBeUndefined();
      expect(await state()).toEqual({ ...fresh, service: { ...fresh.service, clusterIP, clusterIPs } });
      expect(await workload.changeVersion("rollback")).toBeUndefined();
      expect(await state()).toEqual(before);
    }
  });

  test("changes nothing until its pre-upgrade hook is done, runs its post-upgrade hook after, and both each time", async () => {
    const own = [...NEW, hook("migrate", "pre-upgrade"), hook("warm", "post-upgrade")];
    const { workload, state, image, jobs, end } = await installed("hooks", OLD, own);
    const before = await state();
    expect(await jobs()).toEqual([]);
    for (let repeat = 1; repeat <= 2; repeat++) {
      const upgrading = workload.changeVersion("upgrade");
      const endMigration = await end("migrate");
      expect(await state()).toEqual(before);
      await endMigration();
      const endWarming = await end("warm");
      expect(await image()).toBe("web:2");
      await endWarming();
      expect(await upgrading).toBeUndefined();
      await workload.changeVersion("rollback");
    }
  });

  test("stops at a hook that fails, and names it", async () => {
    const { workload, image, end } = await installed("failing", OLD, [...NEW, hook("migrate", "pre-upgrade")]);
    const upgrading = workload.changeVersion("upgrade");
    await (
      await end("migrate", "Failed")
    )();
    expect(await upgrading).toMatch(/^job\/migrate, a pre-upgrade hook, did not succeed/);
    expect(await image()).toBe("web:1");
  });

  test("says what the cluster refused", async () => {
    const frozen = (a: string) => ({ ...config("frozen", { a }), immutable: true });
    const { workload } = await installed("refused", [...OLD, frozen("1")], [...NEW, frozen("2")]);
    expect(await workload.changeVersion("upgrade")).toMatch(/^The cluster refused configmap\/frozen: .*immutable/);
  });

  test("needs rbac/upgrade.yaml only to change more than workloads, and that reaches no other namespace", async () => {
    const grant = (role: string) => plane.apply(readFileSync(packageFile("rbac", `${role}.yaml`), "utf8"));
    for (const role of ["watch", "verify"]) await grant(role);
    await plane.addServiceAccountContext("drainlab-system", "drainlab");
    const kubeconfig = new KubeConfig();
    kubeconfig.loadFromFile(plane.kubeconfig);
    kubeconfig.setCurrentContext("drainlab");
    const api = apiOf(kubeconfig);
    const check = async (own: object[], old = OLD) => {
      const plan = await planOf(old, own);
      return checkAccess(clusterOf(api), { ...plan, trials: plan.trials.slice(0, 1) }, {}, NEVER);
    };

    await until(() => check([NEW[0], ...OLD.slice(1), hook("migrate", "pre-upgrade")]));
    await expect(check(NEW)).rejects.toThrow(/patch services[^]*patch configmaps[^]*rbac.upgrade\.yaml/);
    await grant("upgrade");
    await until(() => check(NEW));
    const secret = (key: string) => object("v1", "Secret", "key", { stringData: { key } });
    await expect(check([...NEW, secret("b")], [...OLD, secret("a")])).rejects.toThrow(/patch secrets\n--exclude/);

    await plane.apply([config("theirs", {})]);
    const theirs = { namespace: "default", name: "theirs", dryRun: "All" };
    await until(() => expect(api.core.deleteNamespacedConfigMap(theirs)).rejects.toThrow(/drainlab may change only/));
    const { workload, image } = await installed("drainlab-upgraded", OLD, NEW, api);
    expect([await workload.changeVersion("upgrade"), await image()]).toEqual([undefined, "web:2"]);
    expect([await workload.changeVersion("rollback"), await image()]).toEqual([undefined, "web:1"]);
  });
});
