import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { run } from "../../../api/index.js";
import { drainlab, kubectl, runFolder } from "../../../testing/drainlab.js";
import { keptOnFailure } from "../../../testing/kept-on-failure.js";
import { sampleManifests, WORK } from "../../../testing/users-cluster.js";

/** It serves only its own host. As it stops, it drops its connections once, and listens on. */
const DROPS_CONNECTIONS = `
  const server = require("http").createServer(({ url, headers }, response) => {
    response.statusCode = url !== "/" || headers.host === "shop.example" ? 200 : 400;
    setTimeout(() => response.end("ok"), url === "/" ? 900 : 0);
  }).listen(8080);
  process.on("SIGTERM", () => { server.closeAllConnections(); setTimeout(process.exit, 6000); });`;

const THEIR_ROUTE = {
  apiVersion: "gateway.networking.k8s.io/v1",
  kind: "HTTPRoute",
  metadata: { name: "shop" },
  spec: { hostnames: ["shop.example"], rules: [{ backendRefs: [{ name: "app", port: 8080 }] }] },
};

async function withManifests(command: string, items: object[], ...flags: string[]) {
  const folder = runFolder();
  onTestFinished(folder.remove);
  const file = join(folder.folder, "in.json");
  writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
  const { exitCode, stdout, stderr } = await drainlab([
    command,
    "-f",
    file,
    "--via",
    "gateway",
    "--out",
    folder.out,
    ...flags,
  ]);
  return { ...folder, exitCode, said: stdout + stderr };
}

describe.skipIf(inject("noCluster"))("through Traefik", () => {
  describe.each(["ingress", "httproute"] as const)("by %s", (gatewayRoute) => {
    test("graceful passes 10 repeats, and nothing of the gateway is left", async () => {
      const result = await run("gateway-matrix", {
        variant: "graceful",
        repeat: 10,
        gatewayRoute,
        out: keptOnFailure(),
      });
      expect(result).toEndAsExpected();
      expect(result.trials[0]).toMatchObject({ repeats: 10, gateway: { route: gatewayRoute, rescued: 0 } });
      expect(await kubectl("get", "crds,clusterroles,clusterrolebindings,namespaces", "-l", "drainlab/run")).toBe("");
    });
  });

  test("a graceful copy passes a drain and its restart, and the restart needs a slow request", async () => {
    const items = await sampleManifests({ preStop: { exec: ["sleep", "5"] } });
    const settings = ["--traefik", "requestAcceptGraceTimeout=10s", "--traefik", "keepAliveMaxTime=3s"];
    const restart = ["--repeat", "1", ...settings, "--disruption", "gateway-restart"];
    const slow = await withManifests("verify", items, ...WORK, ...restart, "--disruption", "drain");
    expect(slow.exitCode, slow.said).toBe(0);
    const quick = await withManifests("verify", items, "--path", "/work?ms=5", ...restart);
    expect(quick.trial("as-is"), quick.said).toMatchObject({ verdict: "inconclusive", untested: ["drain"] });
  });

  test("a GET that it rescues is reported, by the user's own route and with the user's host", async () => {
    const items = await sampleManifests();
    items[0].data["server.js"] = DROPS_CONNECTIONS;
    const flags = ["--disruption", "rollout", "--repeat", "1"];
    const { exitCode, said, trial } = await withManifests("verify", [...items, THEIR_ROUTE], ...flags);
    expect(exitCode, said).toBe(1);
    expect(said).toContain("a copy of httproute/shop");
    expect(trial("as-is").gateway.rescued, said).toBeGreaterThan(0);
    expect(trial("as-is").caveats).toEqual([]);
  });

  test("tune finds a patch that outlasts a throttle of 6 s, with no lag given", async () => {
    const items = await sampleManifests({ onSignal: "finish" });
    const flags = [...WORK, "--traefik", "providersThrottleDuration=6s"];
    const { exitCode, said, out } = await withManifests("tune", items, ...flags);
    expect(exitCode, said).toBe(0);
    const { measured, recommendation } = JSON.parse(readFileSync(join(out, "tune.json"), "utf8"));
    expect(measured.routeLagMs).toBeGreaterThan(4000);
    expect(recommendation.preStopSeconds).toBeGreaterThanOrEqual(6);
  }, 1_800_000);
});
