import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { NEVER } from "../basics/wait.js";
import { archiveFolder } from "../provision/node-image/image-archive.js";
import { expectAnswerInView } from "../report/testing/in-view.js";
import { drainlab, kubectl, runFolder } from "../testing/drainlab.js";
import { containerPatch, podPatch } from "../testing/patches.js";
import * as users from "../testing/users-cluster.js";

const server = (code: string) =>
  containerPatch({ command: ["node", "-e", code], readinessProbe: null, livenessProbe: null });
const answering = (status: number, headers = {}) =>
  server(
    `require("http").createServer((_, r) => r.writeHead(${status}, ${JSON.stringify(headers)}).end()).listen(8080)`,
  );

function save(folder: string, name: string, items: object[]) {
  writeFileSync(join(folder, name), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  return join(folder, name);
}

async function verify(items: object[], ...flags: string[]) {
  const run = runFolder();
  onTestFinished(run.remove);
  const ended = await drainlab([
    "verify",
    "-f",
    save(run.folder, "app.json", items),
    "--repeat",
    "1",
    "--out",
    run.out,
    ...flags,
  ]);
  return { ...ended, run };
}

async function asKind(kind: string, spec = {}) {
  const [config, service, deployment] = await users.sampleManifests(users.GRACEFUL_APP);
  const { selector, template } = deployment.spec;
  return [config, service, { ...deployment, kind, spec: { selector, template, ...spec } }];
}

describe.skipIf(inject("noCluster"))("a service that cannot be tested", () => {
  const secret = {
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "db" },
    data: { password: btoa("marker-password") },
  };
  const leak = { command: ["node", "-e", "throw process.env.password"], envFrom: [{ secretRef: { name: "db" } }] };
  const run = runFolder({
    workload: { manifests: ["app.json"] },
    defaults: { replicas: 1, grace: 1 },
    variants: [
      { name: "image", patches: [containerPatch({ image: "localhost/no-such-image:1", imagePullPolicy: "Never" })] },
      { name: "crash", patches: [containerPatch(leak)] },
      { name: "not-found", patches: [answering(404)] },
      { name: "redirect", patches: [answering(302, { location: "/login?token=abc" })] },
      { name: "limited", patches: [answering(429)] },
      {
        name: "not-http",
        patches: [
          server('require("net").createServer((s) => s.on("error", () => {}).end("-ERR what\\r\\n")).listen(8080)'),
        ],
      },
      { name: "other-port", patches: [server('require("http").createServer().listen(9090)')] },
      { name: "misspelt", patches: [podPatch({ terminationGracePeriod: 5 })] },
    ],
  });
  let ended;
  beforeAll(async () => {
    save(run.folder, "app.json", [...(await users.sampleManifests()), secret]);
    ended = await drainlab(["run", run.file, "--out", run.out]);
  });
  afterAll(run.removeAfterSuite);

  test.each([
    ["image", /cannot get the image localhost\/no-such-image:1.*--load/],
    ["crash", /crashed[^]*output is left out.*--include-logs/],
    ["not-found", /GET \/ gets 404.*--path/],
    ["redirect", /redirect \(302\) to \/login\?….*--ok/],
    ["limited", /gets 429.*limits the rate/],
    ["not-http", /another protocol.*HTTP\/1\.1.*--port/],
    ["other-port", /nothing listens on port 8080.*targetPort/],
    ["misspelt", /refused deployment\/app: .*unknown field/],
  ])("%s is inconclusive, with what to do", (variant, reason) => {
    expect(run.trial(variant).inconclusiveReasons).toEqual([expect.stringMatching(reason)]);
  });

  test("a Secret that a pod logs is in no output", () => {
    expect(users.allTextIn(run.out) + ended.stdout + ended.stderr).not.toContain("marker-password");
    expect(ended.exitCode).toBe(3);
  });
});

describe.skipIf(inject("noCluster"))("verify", () => {
  test("a pod that is too large is exit 4, and the flag that it names helps", async () => {
    const items = await users.sampleManifests(users.GRACEFUL_APP);
    items[2].spec.template.spec.containers[0].resources = { limits: { cpu: "500", memory: "256Mi" } };
    const refused = await verify(items);
    expect(refused.stderr).toMatch(/too small for deployment\/app.*--no-resource-requests/);
    expect(refused.exitCode).toBe(4);
    const { exitCode, stdout } = await verify(items, "--no-resource-requests", "--disruption", "delete");
    expect(exitCode, stdout).toBe(0);
  });

  test("an image for another architecture is named", async () => {
    const { folder, remove } = runFolder();
    onTestFinished(remove);
    mkdirSync(join(folder, "root"));
    const architecture = process.arch === "arm64" ? "amd64" : "arm64";
    await archiveFolder(
      join(folder, "root"),
      { name: "localhost/other:1", architecture },
      join(folder, "other.tar"),
      NEVER,
    );
    const { stderr, exitCode } = await verify(await users.sampleManifests(), "--load", join(folder, "other.tar"));
    expect(stderr).toContain(`other.tar is built for ${architecture}`);
    expect(exitCode).toBe(2);
  });

  test("a StatefulSet's claims bind, and its drain stalls on them without failing", async () => {
    const claim = {
      metadata: { name: "data" },
      spec: { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    };
    const items = await asKind("StatefulSet", { replicas: 2, serviceName: "app", volumeClaimTemplates: [claim] });
    const { run, stdout, exitCode } = await verify(
      items,
      "--disruption",
      "rollout",
      "--disruption",
      "drain",
      "--disruption",
      "scale-in",
    );
    expect(run.result().trials, stdout).toMatchObject([
      { verdict: "pass", terminations: 2 },
      {
        verdict: "inconclusive",
        findings: [],
        inconclusiveReasons: [expect.stringContaining("a volume is a folder on one node")],
      },
      { verdict: "pass", terminations: 1 },
    ]);
    expect(exitCode).toBe(3);
    await expectAnswerInView(join(run.out, "report.html"));
  });

  test("a DaemonSet is rolled out, by two probes", async () => {
    const { run, stdout } = await verify(await asKind("DaemonSet"), "--probes", "2");
    expect(run.result().trials, stdout).toMatchObject([{ disruption: "rollout", verdict: "pass", terminations: 2 }]);
    expect(users.allTextIn(run.out)).toContain('"id":"t1.1.p2-1"');
  });

  test("what it needs is ready first, and is not drained", async () => {
    const { folder, remove } = runFolder();
    onTestFinished(remove);
    const items = await users.sampleManifests(users.GRACEFUL_APP);
    const database = JSON.parse(JSON.stringify(items).replaceAll(':"app"', ':"db"'));
    const { spec } = items[2].spec.template;
    // No second try: it must be there. The name is of the manifests' own namespace, which the copy is not in.
    const reach = ["node", "-e", 'fetch("http://db.default.svc.cluster.local:8080").then(() => process.exit(0))'];
    spec.initContainers = [{ name: "reach", image: spec.containers[0].image, command: reach }];
    const definition = {
      apiVersion: "apiextensions.k8s.io/v1",
      kind: "CustomResourceDefinition",
      metadata: { name: "notes.example.com" },
      spec: {
        group: "example.com",
        scope: "Namespaced",
        names: { kind: "Note", plural: "notes" },
        versions: [{ name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } }],
      },
    };
    const custom = ["Note", "Unknown"].map((kind) => ({ apiVersion: "example.com/v1", kind, metadata: { name: "a" } }));

    const { run, stdout } = await verify(
      [...items, ...custom],
      "--with",
      save(folder, "db.json", [...database, definition]),
      "--disruption",
      "drain",
    );
    expect(run.result().trials, stdout).toMatchObject([{ verdict: "pass", terminations: 1 }]);
    expect(stdout).toContain("The copy has these only if the cluster has their CRD (--with adds one): unknown/a");
    expect(await kubectl("get", "crd", "--output=name")).not.toContain("notes");
  });
});
