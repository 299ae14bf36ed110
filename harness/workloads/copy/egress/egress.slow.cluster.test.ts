import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { runOnNode } from "../../../cluster/cluster.js";
import { drainlabHome } from "../../../cluster/host/context.js";
import { readState } from "../../../cluster/state.js";
import { reconnect } from "../../../provision/lifecycle.js";
import { drainlab, kubectl, namespacesOfRuns, runFolder, succeed } from "../../../testing/drainlab.js";
import * as users from "../../../testing/users-cluster.js";
import { removeFirewall } from "./nodes.js";
import { enforceWithFirewall } from "./testing/stand-in.js";

// Logs each connection that it gets. It has no probe, so only a copy can make one.
const LEDGER =
  'require("net").createServer((s) => (console.log("migrated"), s.on("error", () => {}).end("ok"))).listen(8080)';
// It tries for a few seconds, which the stand-in for a network needs to learn of a policy.
const MIGRATE = `
  const attempt = (left) => require("net").connect(8080, "ledger.real.svc.cluster.local")
    .on("data", () => process.exit(0))
    .on("error", (error) => (left > 0 ? setTimeout(attempt, 500, left - 1) : (console.error(error.code), process.exit(1))));
  attempt(10);
  setTimeout(() => process.exit(1), 20000);`;

describe.skipIf(inject("noCluster"))("a copy's migration Job, and a server outside its namespace", () => {
  const home = runFolder();
  const manifests = join(home.folder, "app.json");
  const ALLOW = ["--allow-egress", "ledger.real.svc:8080"];
  let cluster, shared;

  beforeAll(async () => {
    cluster = await reconnect(await readState(drainlabHome()));
    const items = await users.sampleManifests(users.GRACEFUL_APP);
    const { image } = items[2].spec.template.spec.containers[0];
    const running = (code: string) => ({ containers: [{ name: "main", image, command: ["node", "-e", code] }] });
    const labels = { app: "ledger" };
    const metadata = { name: "ledger", namespace: "real", labels };
    await users.apply([users.namespace("real")]);
    await users.apply([
      { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports: [{ port: 8080 }] } },
      {
        apiVersion: "apps/v1",
        kind: "Deployment",
        metadata,
        spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec: running(LEDGER) } },
      },
    ]);
    await kubectl("--namespace", "real", "rollout", "status", "deployment/ledger", "--timeout=120s");

    const job = {
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "migrate", annotations: { "helm.sh/hook": "pre-install" } },
      spec: { backoffLimit: 0, template: { spec: { ...running(MIGRATE), restartPolicy: "Never" } } },
    };
    writeFileSync(manifests, JSON.stringify({ apiVersion: "v1", kind: "List", items: [...items, job] }));
    for (const role of ["watch", "verify"]) await users.grant(role);
    shared = await users.sharedContext(home.folder);
  });
  afterAll(async () => {
    await Promise.all([users.removeNamespaces("real"), users.revokeAll()]);
    home.remove();
  });

  const migrations = async () =>
    (await kubectl("--namespace", "real", "logs", "deployment/ledger")).split("migrated").length - 1;

  function start(flags: string[], env = {}) {
    const run = runFolder();
    onTestFinished(run.remove);
    const usual = ["-f", manifests, ...users.WORK, "--disruption", "rollout", "--repeat", "1", "--out", run.out];
    return { run, child: drainlab(["verify", ...usual, ...flags], { env }) };
  }

  async function verify(flags: string[], env = {}) {
    const before = await migrations();
    const { run, child } = start(flags, env);
    const { exitCode, stdout, stderr } = await child;
    return { run, exitCode, said: stdout + stderr, migrated: (await migrations()) - before };
  }

  async function tracesOnNodes() {
    const look = "nft list tables; ls /var/lib /usr/lib/cni /opt/cni/bin 2>/dev/null; true";
    const seen = await Promise.all(cluster.nodes.map(({ name }) => runOnNode(cluster, name, ["sh", "-c", look])));
    return seen.join("\n").match(/drainlab.egress.*|unconfined/g) ?? [];
  }

  describe("on drainlab's cluster", () => {
    test("it cannot reach it, and is told so, with the flag", async () => {
      const { run, exitCode, said, migrated } = await verify([]);
      expect(migrated, said).toBe(0);
      expect(run.trial("as-is").inconclusiveReasons).toEqual([
        expect.stringMatching(
          /job\/migrate.*did not succeed.*was refused ledger\.real\.svc.*--allow-egress ledger\.real\.svc/,
        ),
      ]);
      expect(exitCode).toBe(3);
      expect(await tracesOnNodes()).toEqual([]);
    });

    test("it can with --allow-egress, the rollout passes, and the reports say what was opened", async () => {
      const { run, exitCode, said, migrated } = await verify(ALLOW);
      expect([exitCode, migrated], said).toEqual([0, 1]);
      expect(run.trial("as-is").workload.notes.join()).toContain("by --allow-egress ledger.real.svc:8080");
    });

    test("after kill -9, cleanup takes the firewall away", async () => {
      const { child } = start([...ALLOW, "--verbose"]);
      await child.says("warm-up");
      child.kill("SIGKILL");
      await child;
      expect(await tracesOnNodes()).not.toEqual([]);
      expect(await succeed(["cleanup"])).toContain("the firewall around a copy");
      expect(await tracesOnNodes()).toEqual([]);
    });
  });

  describe("on a user's cluster", () => {
    const verifyThere = (...flags: string[]) =>
      verify(["--context", "shared", ...shared.images, "--include", "job/migrate", "--yes", ...flags], shared.env);

    async function enforcePolicies() {
      if (await users.enforcesPolicies()) return;
      const { stop } = enforceWithFirewall(cluster);
      onTestFinished(() => stop().finally(() => removeFirewall(cluster)));
    }

    test("that enforces no policy, verify stops before it creates the copy, unless all is opened", async ({ skip }) => {
      skip(await users.enforcesPolicies());
      const stopped = await verifyThere(...ALLOW);
      expect(stopped.said).toMatch(/does not enforce network policies[^]*--allow-egress all/);
      expect([stopped.exitCode, stopped.migrated]).toEqual([4, 0]);
      expect(await namespacesOfRuns()).toEqual({});
      const { exitCode, said, migrated } = await verifyThere("--allow-egress", "all");
      expect([exitCode, migrated], said).toEqual([0, 1]);
    });

    test("that enforces one, it cannot reach it, and can with --allow-egress", async () => {
      await enforcePolicies();
      const blocked = await verifyThere();
      expect([blocked.exitCode, blocked.migrated], blocked.said).toEqual([3, 0]);
      expect(blocked.run.trial("as-is").inconclusiveReasons).toEqual([
        expect.stringMatching(/job\/migrate.*did not succeed.*no way out.*--allow-egress/),
      ]);
      const { exitCode, said, migrated } = await verifyThere(...ALLOW);
      expect([exitCode, migrated], said).toEqual([0, 1]);
    });
  });
});
