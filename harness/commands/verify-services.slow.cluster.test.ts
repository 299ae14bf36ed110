import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { stringify } from "yaml";
import { containing } from "../testing/containing.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { podImages, sampleManifests } from "../testing/users-cluster.js";

/** It answers only these paths. From SIGTERM on, it gives 503 on `refused`, and closes 3 s later. */
const server = (paths: string[], refused = "/ready") => `
  let isStopping = false;
  const server = require("http").createServer((request, response) => {
    const status = !${JSON.stringify(paths)}.includes(request.url) ? 404 : isStopping && request.url === "${refused}" ? 503 : 200;
    request.resume().on("end", () => response.writeHead(status, isStopping ? { connection: "close" } : {}).end("ok"));
  }).listen(8080);
  process.on("SIGTERM", () => { isStopping = true; setTimeout(() => server.close(), 3000); });`;

async function app(code?: string, pod = {}) {
  const [config, service, deployment] = await sampleManifests({ preStop: { sleep: 3 } });
  const { spec } = deployment.spec.template;
  if (code) Object.assign(spec.containers[0], { command: ["node", "-e", code], livenessProbe: undefined });
  Object.assign(spec, pod);
  return [config, service, deployment];
}

const ingress = (path: string) => ({
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: { name: "app" },
  spec: {
    rules: [
      {
        http: { paths: [{ path, pathType: "Prefix", backend: { service: { name: "app", port: { name: "http" } } } }] },
      },
    ],
  },
});

async function withClaim(...others: object[]) {
  const objects = await app();
  objects[2].spec.template.spec.volumes.push({ name: "data", persistentVolumeClaim: { claimName: "data" } });
  objects[2].spec.template.spec.containers[0].volumeMounts.push({ name: "data", mountPath: "/data" });
  const spec = { accessModes: ["ReadWriteMany"], resources: { requests: { storage: "1Mi" } } };
  return [...objects, { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, spec }, ...others];
}

/** The database listens late and has no probe. The migration gets one try. */
async function withDatabase() {
  const { node: image } = await podImages();
  const running = (name: string, code: string, more = {}) => ({ name, image, command: ["node", "-e", code], ...more });
  const labels = { app: "db" };
  const listens = 'setTimeout(() => require("net").createServer((it) => it.end()).listen(5432), 4000)';
  const db = {
    terminationGracePeriodSeconds: 1,
    containers: [running("db", listens, { ports: [{ containerPort: 5432 }] })],
  };
  // kube-proxy may lag a second behind the probe.
  const connects = 'setTimeout(() => require("net").connect(5432, process.env.HOST).resume(), 1500)';
  const job = {
    restartPolicy: "Never",
    containers: [running("fill", connects, { env: [{ name: "HOST", value: "db" }] })],
  };
  return [
    ...(await app()),
    {
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "fill", annotations: { "helm.sh/hook": "pre-install" } },
      spec: { backoffLimit: 0, template: { spec: job } },
    },
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata: { name: "db" },
      spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: db } },
    },
    {
      apiVersion: "v1",
      kind: "Service",
      metadata: { name: "db" },
      spec: { selector: labels, ports: [{ port: 5432 }] },
    },
  ];
}

describe.skipIf(inject("noCluster"))("the services of a drainlab.yaml, with no other settings", () => {
  const run = runFolder();
  const trial = (id: string) => run.result().trials.find((it) => it.id === id.replace("/", "/as-is/"));
  let ended;

  beforeAll(async () => {
    const [config, service, deployment] = await app();
    const rollout = {
      ...deployment,
      apiVersion: "argoproj.io/v1alpha1",
      kind: "Rollout",
      spec: { ...deployment.spec, strategy: { canary: { steps: [{ pause: {} }] } } },
    };
    const budget = {
      apiVersion: "policy/v1",
      kind: "PodDisruptionBudget",
      metadata: { name: "app" },
      spec: { minAvailable: 2, selector: deployment.spec.selector },
    };
    const apart = [{ topologyKey: "kubernetes.io/hostname", labelSelector: deployment.spec.selector }];
    const huge = await app();
    huge[2].spec.template.spec.containers[0].resources.requests.cpu = "500";
    const inputs = {
      routed: [...(await app(server(["/shop", "/ready"]))), ingress("/shop")],
      rejecting: [...(await app(server(["/shop", "/ready"], "/shop"))), ingress("/shop")],
      probed: await app(server(["/ready"])),
      stored: await withClaim(),
      blocked: await withClaim(budget),
      migrated: await withDatabase(),
      argo: [config, service, rollout],
      apart: await app(undefined, {
        affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } },
      }),
      incomplete: [service, deployment],
      unbuilt: await app(),
      huge,
    };
    const services = {};
    for (const [name, items] of Object.entries(inputs)) {
      writeFileSync(join(run.folder, `${name}.json`), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
      services[name] = { manifests: `${name}.json`, ...(name === "unbuilt" && { load: "no-such-image:1" }) };
    }
    const file = join(run.folder, "drainlab.yaml");
    writeFileSync(file, stringify({ version: 1, defaults: { repeat: 1 }, services }));
    ended = await drainlab(["verify", "--config", file, "--out", run.out]);
  }, 1_200_000);
  afterAll(run.removeAfterSuite);

  test("each gets its own verdicts, and the run goes on to its end", () => {
    const verdicts = {};
    for (const { scenario, verdict } of run.result().trials) (verdicts[scenario] ??= []).push(verdict);
    expect(verdicts, ended.stdout).toEqual({
      routed: ["pass", "pass"],
      rejecting: ["fail", "fail"],
      probed: ["pass", "pass"],
      stored: ["pass"],
      blocked: ["pass", "fail"],
      migrated: ["pass", "pass"],
      argo: ["pass", "pass"],
      apart: ["pass", "pass"],
      incomplete: ["inconclusive"],
      unbuilt: ["inconclusive", "inconclusive"],
      huge: ["inconclusive", "inconclusive"],
    });
    expect([run.result().complete, ended.exitCode]).toEqual([true, 1]);
  });

  test("a stopping pod's 503 is a loss on the Ingress's path, and none on the readiness path", () => {
    expect(trial("rejecting/rollout").causes).toHaveProperty("error-while-stopping");
    expect(trial("probed/rollout").warnings).toEqual(
      containing("GET / got 404, so the requests went to the readiness path /ready"),
    );
    expect(trial("probed/rollout").streams.some(({ notLost }) => notLost?.[503] > 0)).toBe(true);
  });

  test("the drain of a pod with a claim is listed as untested, unless a budget blocks it", () => {
    expect(run.result().leftOut.map(({ id }) => id)).toEqual(["stored/as-is/drain"]);
    expect(trial("blocked/drain").findings.map(({ id }) => id)).toEqual(["drain-blocked"]);
  });

  test.each([
    ["incomplete", 'the ConfigMap "app" is not in the input'],
    ["unbuilt", "no-such-image:1 is neither a file nor an image"],
    ["huge", "drainlab's cluster is too small"],
  ])("%s says why it could not be deployed, and how to repeat it", (name, reason) => {
    expect(trial(`${name}/rollout`)).toMatchObject({
      inconclusiveReasons: containing(reason),
      command: expect.stringContaining(`--only ${name}`),
    });
  });
});
