/** The tests' cluster stands in for a user's, with a Traefik of its own and the shipped roles. */
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { parseAllDocuments } from "yaml";
import { drainlab, GRACEFUL, kubectl, runFolder, succeed } from "../../../testing/drainlab.js";
import * as users from "../../../testing/users-cluster.js";
import { DEFINITIONS } from "../traefik/gateway-api.js";

const backend = { service: { name: "app", port: { name: "http" } } };
const THEIR_INGRESS = {
  apiVersion: "networking.k8s.io/v1",
  kind: "Ingress",
  metadata: {
    name: "shop",
    annotations: { "external-dns.alpha.kubernetes.io/hostname": "shop.example", "cert-manager.io/issuer": "acme" },
  },
  spec: {
    defaultBackend: backend,
    tls: [{ hosts: ["shop.example"] }],
    rules: [{ http: { paths: [{ path: "/", pathType: "Prefix", backend }] } }],
  },
};

const routes = async () => JSON.parse(await kubectl("get", "ingresses,httproutes", "-A", "--output=json")).items;
const untilRouted = () => vi.waitUntil(async () => (await routes())[0], { timeout: 120_000, interval: 1000 });

describe.skipIf(inject("noCluster"))("on a user's cluster", () => {
  const home = runFolder({ variants: [{ name: "graceful", set: GRACEFUL }], traffic: { baseline: "1s" } });
  let context, traefik;

  beforeAll(async () => {
    // This also puts Traefik's image on the nodes.
    await succeed(["run", home.file, "--via", "gateway", "--disruption", "scale-in", "--out", home.out]);
    ({ traefik } = await users.podImages());
    await users.apply(DEFINITIONS);
    await kubectl("wait", "--for=condition=Established", "crd", "--all");
    const text = readFileSync(join(import.meta.dirname, "../testing/users-traefik.yaml"), "utf8");
    await users.apply(parseAllDocuments(text.replace("image: IMAGE", `image: ${traefik}`)).map((it) => it.toJS()));
    await kubectl("--namespace", "edge", "rollout", "status", "deployment/traefik", "--timeout=120s");
    for (const role of ["watch", "verify", "gateway"]) await users.grant(role);
    context = await users.sharedContext(home.folder);
  });

  afterAll(async () => {
    await users.revokeAll();
    await users.removeNamespaces("edge");
    const definitions = DEFINITIONS.map(({ metadata }) => `crd/${metadata.name}`);
    await kubectl(
      "delete",
      "ingressclass/edge",
      "clusterrole/edge-traefik",
      "clusterrolebinding/edge-traefik",
      ...definitions,
    );
    home.remove();
  });

  async function verify(settings: object, ...flags: string[]) {
    const run = runFolder();
    onTestFinished(run.remove);
    const file = join(run.folder, "in.json");
    const items = [...(await users.sampleManifests(settings)), THEIR_INGRESS];
    writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    const where = ["--context", "shared", "--yes", "--allow-egress", "all", ...context.images];
    const args = ["verify", "-f", file, "--repeat", "1", "--out", run.out, ...where, ...users.WORK, ...flags];
    const child = drainlab(args, { env: context.env });
    const ended = child.then(({ exitCode, stdout, stderr }) => ({ exitCode, said: stdout + stderr }));
    return { kill: (signal) => child.kill(signal), ended, trial: () => run.trial("as-is") };
  }

  test("a graceful service passes through its class, by a route that can take no real traffic", async () => {
    const { ended, trial } = await verify(users.GRACEFUL_APP, "--ingress-class", "edge");
    const { metadata, spec } = await untilRouted();
    expect(Object.keys(spec).sort()).toEqual(["ingressClassName", "rules"]);
    expect(spec.rules.map(({ host }) => host)).toEqual([`${metadata.namespace}.drainlab.test`]);
    expect(JSON.stringify(metadata.annotations)).not.toMatch(/shop\.example|cert-manager/);

    const { exitCode, said } = await ended;
    expect(exitCode, said).toBe(0);
    expect(trial().streams).toContainEqual(
      expect.objectContaining({ via: "gateway", controller: "ingressclass/edge" }),
    );
    expect(await routes()).toEqual([]);
  });

  test("a service that exits at once loses requests through its Gateway", async () => {
    const { ended, trial } = await verify({ onSignal: "exit" }, "--gateway", "edge/public", "--via", "gateway");
    const { exitCode, said } = await ended;
    expect(exitCode, said).toBe(1);
    const { streams, causes } = trial();
    expect(streams[1], said).toMatchObject({ via: "gateway", errors: { 502: expect.any(Number) } });
    expect(Object.keys(causes), said).toEqual(expect.arrayContaining(["cut-in-flight", "routed-after-close"]));
  });

  test("a Gateway that never accepts the route is inconclusive, with the route's status", async () => {
    const { ended, trial } = await verify(users.GRACEFUL_APP, "--gateway", "edge/private", "--ready-timeout", "20");
    const { exitCode, said } = await ended;
    expect(exitCode, said).toBe(3);
    expect(trial().inconclusiveReasons.join(), said).toMatch(/Accepted=False \(NotAllowedByListeners/);
  });

  test("drainlab's own Traefik runs there too", async () => {
    const { ended, trial } = await verify(users.GRACEFUL_APP, "--via", "gateway", "--traefik-image", traefik);
    const { exitCode, said } = await ended;
    expect(exitCode, said).toBe(0);
    expect(trial().gateway.routeLagMs).toEqual(expect.any(Number));
  });

  test.each(["SIGINT", "SIGKILL"])("no route is left after %s, and cleanup where that is needed", async (signal) => {
    const { kill, ended } = await verify(users.GRACEFUL_APP, "--ingress-class", "edge");
    await untilRouted();
    kill(signal);
    await ended;
    if (signal === "SIGKILL") {
      expect(await routes()).toHaveLength(1);
      const { exitCode, stderr } = await drainlab(["cleanup", "--context", "shared"], { env: context.env });
      expect(exitCode, stderr).toBe(0);
    }
    expect(await routes()).toEqual([]);
  });
});
