/** The user's own services in other protocols, their workers and their clients. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { DEFAULT_SETTINGS } from "../scenario/defaults.js";
import { drainlab, kubectl, runFolder } from "../testing/drainlab.js";
import { serverFile } from "../testing/servers/image.js";
import { allTextIn, apply, GRACEFUL_APP, namespace, podImages, removeNamespaces } from "../testing/users-cluster.js";
import { certificate } from "../traffic/testing/loopback.js";
import { appConfigMap, appDeployment, appService } from "../workloads/sample/sample-app.js";

const PROTO =
  'syntax = "proto3"; package store; message Order { int32 id = 1; } service Orders { rpc Get(Order) returns (Order); }';
const node = (script: string) => ["node", "-e", script];
const WORKER = node('process.on("SIGTERM", () => setTimeout(process.exit, 1000)); setInterval(() => {}, 1000)');
const loop = (body: string) =>
  node(`const print = (it) => console.log(JSON.stringify(it)); let n = 0; setInterval(() => { n++; ${body} }, 200)`);
const getting = (path: string) =>
  loop(`const t = Date.now();
    require("https")
      .get("https://shop:8080" + (${path}), { rejectUnauthorized: false, agent: false }, (it) =>
        print({ ok: it.resume().statusCode === 200, t, pod: it.headers.pod }))
      .on("error", ({ code }) => print({ ok: false, t, error: code }))`);
const [GRPC, HTTPS] = ["grpc", "https"].map((name) => ({ command: ["node", "shop.cjs", name], port: name }));
const TRUSTED = { ca: "ca.pem", requests: [{ headers: { Host: "shop" } }] };

/** Each scenario's workload and traffic. */
const SCENARIOS = {
  "grpc-tls": [GRPC, { ...TRUSTED, grpcMethod: "store.Orders/Get", message: '{"id":7}' }],
  https: [HTTPS, TRUSTED],
  untrusted: [HTTPS, {}],
  "unknown-method": [GRPC, { insecure: true, grpcMethod: "store.Orders/Gte" }],
  "wrong-protocol": [HTTPS, { insecure: true, protocol: "websocket" }],
  worker: [{ command: WORKER }, {}],
  "deaf-worker": [{ command: node("setInterval(() => {}, 1000)"), grace: 3 }, {}],
  client: [HTTPS, { clientCommand: getting('n % 2 ? "/" : "/slow"') }],
  "quick-client": [HTTPS, { clientCommand: getting('"/"') }],
  "silent-client": [{ command: WORKER }, { silence: 2, clientCommand: loop("if (n < 15) print({ ok: true })") }],
  "early-client": [
    { command: WORKER },
    { clientCommand: loop('print({ ok: true }); if (n > 9) { console.log("hunter2"); process.exit(3) }') },
  ],
  "chatty-client": [
    { command: WORKER },
    { clientCommand: loop('n === 3 ? console.error("hunter2") : print({ ok: true })') },
  ],
};

describe.skipIf(inject("noCluster"))("a copy", () => {
  const run = runFolder();
  const trialOf = (name: string) => run.result().trials.find(({ scenario }) => scenario === name);
  let output = "";

  beforeAll(async () => {
    const save = (name, documents) =>
      writeFileSync(join(run.folder, name), documents.map((it) => JSON.stringify(it)).join("\n---\n"));
    const [pair, { node: image }] = [certificate(), await podImages()];
    writeFileSync(join(run.folder, "ca.pem"), pair.cert);
    const [bundle] = buildSync({
      entryPoints: [serverFile("shop.js")],
      bundle: true,
      platform: "node",
      minify: true,
      write: false,
      // The library of reflection reads its own types from two folders above its code.
      define: { __dirname: '"/files/src/implementations"' },
    }).outputFiles;
    const data = { ...pair, "shop.proto": PROTO, "shop.cjs": bundle.text };
    const items = Object.keys(data).map((key) => ({ key, path: key }));
    for (const key of ["v1", "v1alpha"]) {
      const path = `proto/grpc/reflection/${key}/reflection.proto`;
      data[key] = readFileSync(packageFile("node_modules/@grpc/reflection/build", path), "utf8");
      items.push({ key, path });
    }
    const [metadata, labels] = [{ name: "shop" }, { app: "shop" }];
    const scenarios = Object.entries(SCENARIOS).map(([name, [{ command, port, grace = 30 }, traffic]]) => {
      const serving = port && {
        workingDir: "/files",
        volumeMounts: [{ name: "files", mountPath: "/files" }],
        readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1, timeoutSeconds: 10 },
        lifecycle: { preStop: { sleep: { seconds: 5 } } },
      };
      const volumes = port && [{ name: "files", configMap: { ...metadata, items } }];
      const spec = {
        terminationGracePeriodSeconds: grace,
        containers: [{ name: "app", image, command, ...serving }],
        volumes,
      };
      const beside = [
        { apiVersion: "v1", kind: "ConfigMap", metadata, data },
        {
          apiVersion: "v1",
          kind: "Service",
          metadata,
          spec: { selector: labels, ports: [{ name: port, port: 8080 }] },
        },
      ];
      const template = { metadata: { labels }, spec };
      const deployment = {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata,
        spec: { replicas: 2, selector: { matchLabels: labels }, template },
      };
      save(`${name}.in`, [deployment, ...(port ? beside : [])]);
      return {
        formatVersion: 1,
        name,
        repeat: 1,
        workload: { manifests: [`${name}.in`] },
        traffic,
        variants: [{ name: "as-is", expect: "any" }],
      };
    });
    save("scenario.yaml", scenarios);
    const { stdout, stderr } = await drainlab(["run", run.file, "--out", run.out]);
    output = stdout + stderr;
  });
  afterAll(run.removeAfterSuite);

  test.each([
    ["grpc-tls", ["gRPC over TLS"]],
    ["https", ["HTTP/1.1 over TLS"]],
    ["worker", []],
    ["client", ["the client's attempts"]],
  ])("%s passes, and says that it covers %j", (name, covers) => {
    expect(trialOf(name), output).toMatchObject({ verdict: "pass", terminations: 2, proof: { covers } });
  });

  test("a worker's share of the grace period is measured, and one that does not stop fails", () => {
    for (const { drainMs } of trialOf("worker").shutdowns) expect(drainMs, output).toBeGreaterThan(900);
    expect(trialOf("deaf-worker"), output).toMatchObject({ verdict: "fail", findings: [{ id: "sigkill" }] });
  });

  test.each([
    ["untrusted", /not trusted .* --ca/],
    ["unknown-method", /did you mean "store.Orders\/Get"/],
    ["wrong-protocol", /gets no WebSocket/],
  ])("%s ends with a message before any disruption", (name, reason) => {
    expect(trialOf(name), output).toMatchObject({
      verdict: "inconclusive",
      shutdowns: [],
      inconclusiveReasons: [expect.stringMatching(reason)],
    });
  });

  test.each([
    ["quick-client", /did not test the drain, since no attempt of the client/],
    ["silent-client", /was silent for/],
    ["early-client", /ended early .* exited with code 3/],
    ["chatty-client", /its line 3 is not JSON/],
  ])("%s is inconclusive, and says why", (name, reason) => {
    expect(trialOf(name).verdict, output).toBe("inconclusive");
    expect(trialOf(name).inconclusiveReasons[0]).toMatch(reason);
  });

  test("no text of a client's bad line is stored", () => expect(allTextIn(run.out)).not.toContain("hunter2"));
});

/** The sample server of that protocol, as if it were the user's. */
async function manifestsOf(protocol: string, settings: object) {
  const app = { app: "node", protocol, settings: { ...DEFAULT_SETTINGS, ...settings } };
  return [
    { apiVersion: "v1", kind: "ConfigMap", ...(await appConfigMap(app)) },
    { apiVersion: "v1", kind: "Service", ...appService() },
    appDeployment(app, await podImages()),
  ];
}

test.skipIf(inject("noCluster"))(
  "tune finds the wait that a WebSocket server lacks",
  { timeout: 1_800_000 },
  async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    const objects = await manifestsOf("websocket", { onSignal: "finish" });
    writeFileSync(run.file, objects.map((it) => JSON.stringify(it)).join("\n---\n"));
    const { stdout, stderr } = await drainlab(["tune", "-f", run.file, "--protocol", "websocket", "--out", run.out]);
    const { outcome, recommendation } = JSON.parse(readFileSync(join(run.out, "tune.json"), "utf8"));
    expect([outcome, recommendation?.preStopSeconds > 0], stdout + stderr).toEqual(["fixed", true]);
    expect(stdout).toContain("Covers: WebSocket.");
  },
);

test.skipIf(inject("noCluster")).each([
  ["h2c", "drain", "pass"],
  ["websocket", "exit", "fail"],
])("watch gives a server of %s that does %s the verdict %s", async (protocol, onSignal, verdict) => {
  const run = runFolder();
  onTestFinished(run.remove);
  onTestFinished(() => removeNamespaces(protocol));
  const objects = await manifestsOf(protocol, { ...GRACEFUL_APP, onSignal });
  await apply([namespace(protocol)]);
  await apply(objects, "--namespace", protocol);
  await kubectl("-n", protocol, "rollout", "status", "deployment/app");
  const restart = ["kubectl", "-n", protocol, "rollout", "restart", "deployment/app"];
  const flags = ["-n", protocol, "--protocol", protocol, "--duration", "3", "--out", run.out];
  const { stdout, stderr } = await drainlab(["watch", "app", ...flags, "--", ...restart]);
  expect(run.result().trials, stdout + stderr).toMatchObject([{ verdict, terminations: 2 }]);
});
