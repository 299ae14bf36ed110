import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { NEVER } from "../../basics/wait.js";
import { readJournal } from "../../cluster/journal/journal.js";
import { createNamespace } from "../../cluster/namespaces.js";
import { connectUsersCluster } from "../../cluster/users-cluster.js";
import { noControlPlane } from "../../testing/control-plane.js";
import { drainlab } from "../../testing/drainlab.js";
import { restoreAndRelease } from "./final-restore.js";
import { cordon, uncordon } from "./scheduling.js";
import { until, useShippedRoles } from "./testing/shipped-roles.js";

const DAY_MS = 86_400_000;

// The suites run side by side, since they mostly wait.
const onItsOwnPlane = (name: string, suite: () => void) =>
  describe.skipIf(noControlPlane)(name, { concurrent: true, timeout: 240_000 }, suite);

onItsOwnPlane("cleanup on a new machine, under the shipped roles", () => {
  const { plane, newMachine, draining, cordoned, namespaces } = useShippedRoles();
  const leasesOf = (namespace: string) => `/apis/coordination.k8s.io/v1/namespaces/${namespace}/leases`;
  // So that the test need not sit out a whole lease.
  const shortenLease = (runId: string) =>
    plane.call("PATCH", `${leasesOf(`drainlab-${runId}`)}/drainlab-${runId}`, { spec: { leaseDurationSeconds: 1 } });

  test.sequential(
    "undoes a dead run, whatever its clock said, and leaves a live run and an operator's cordon",
    async () => {
      const [dead, live] = await Promise.all([
        draining("dead", { clockErrorMs: DAY_MS }),
        draining("live", { clockErrorMs: -DAY_MS }),
      ]);
      dead.kill("SIGKILL");
      await dead.ended;
      await shortenLease("dead");
      // Anyone with a namespace can write a lease that says the live run has ended.
      const { metadata } = await plane.call("GET", `${leasesOf("drainlab-live")}/drainlab-live`);
      const { name, labels, annotations } = metadata;
      await plane.call("POST", leasesOf("default"), { metadata: { name, labels, annotations } });

      const { stdout, stderr, exitCode } = await drainlab(["cleanup", "--context", "drainlab"], newMachine());
      expect(stdout, stderr).toBe("Cleared up: a cordon on dead, 1 namespace.");
      expect(stderr).toContain("Leaving the run live alone");
      expect(exitCode).toBe(0);
      expect(await cordoned()).toEqual(["live"]);
      expect(await namespaces()).toEqual(["drainlab-live", "drainlab-live-r1-t1"]);

      // An operator lifts the cordon and makes their own, and the run finds that it has been taken for dead.
      for (const unschedulable of [null, true])
        await plane.call("PATCH", "/api/v1/nodes/live", { spec: { unschedulable } });
      await plane.call("PATCH", `${leasesOf("drainlab-live")}/drainlab-live`, { spec: { holderIdentity: null } });
      expect(await live.ended).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("took it for dead") });
      expect(await cordoned()).toEqual(["live"]);
      expect(await namespaces()).toEqual([]);
      await plane.call("DELETE", `${leasesOf("default")}/drainlab-live`);
    },
  );

  test.sequential("does not say that nothing was left when it may not look, or cannot read a journal", async () => {
    const annotations = { "drainlab/journal": '{"changes":[{"kind":"power","node":"live"}],"objects":[]}' };
    const metadata = { name: "drainlab-odd", labels: { "drainlab/run": "odd" }, annotations };
    await plane.call("POST", leasesOf("default"), { metadata });
    const cleanUpAs = (context: string) => drainlab(["cleanup", "--context", context], newMachine());
    const [refused, { exitCode, stderr }] = await Promise.all([cleanUpAs("nobody"), cleanUpAs("drainlab")]);
    expect(refused).toMatchObject({ exitCode: 4, stdout: "", stderr: expect.stringContaining("rbac/watch.yaml") });
    expect(stderr).toContain("kubectl --context drainlab -n default delete leases.coordination.k8s.io drainlab-odd");
    expect(exitCode).toBe(4);
  });
});

onItsOwnPlane("putting a user's cluster back", () => {
  const { plane, newMachine, draining, cordoned, namespaces } = useShippedRoles();
  function asAdmin() {
    vi.stubEnv("KUBECONFIG", plane.kubeconfig);
    return connectUsersCluster({ context: "admin" }, newMachine().env.DRAINLAB_HOME);
  }

  test.sequential("a node that somebody else had cordoned stays so, and one that has gone is forgotten", async () => {
    const cluster = await asAdmin();
    await plane.call("POST", "/api/v1/nodes", { metadata: { name: "theirs" }, spec: { unschedulable: true } });
    await plane.call("POST", "/api/v1/nodes", { metadata: { name: "gone" } });
    for (const node of ["theirs", "gone"]) await cordon(cluster, node);
    await plane.call("DELETE", "/api/v1/nodes/gone");
    for (const node of ["theirs", "gone"]) await uncordon(cluster, node);
    expect(await cordoned()).toEqual(["theirs"]);
    expect(readJournal(cluster)).toEqual([]);
    await plane.call("DELETE", "/api/v1/nodes/theirs");
  });

  test.sequential("it outlasts an outage, and names what remains if that goes on", async () => {
    const run = await draining("patient");
    const hasty = await asAdmin();
    await plane.call("POST", "/api/v1/nodes", { metadata: { name: "hasty" } });
    await cordon(hasty, "hasty");
    await createNamespace(hasty, "hasty", "hasty");

    await plane.stopApiServer();
    run.kill("SIGINT");
    const error = await restoreAndRelease(hasty, { signal: NEVER, note() {} }, { away: 0 }).catch((error) => error);
    expect(error.exitCode).toBe(4);
    expect(error.message.split("\n").slice(1)).toEqual([
      "This remains:",
      "  a cordon on hasty: kubectl --context admin uncordon hasty",
      "  namespace/hasty: kubectl --context admin delete namespace hasty --ignore-not-found",
      "To remove all of it: drainlab cleanup --context admin",
    ]);
    await until(() => expect(run.said()).toMatch(/Cannot restore the cluster yet[^]*uncordon patient/));

    await plane.startApiServer();
    await restoreAndRelease(hasty, { signal: NEVER, note() {} });
    expect(await run.ended).toMatchObject({ exitCode: 130, stderr: expect.stringContaining("is restored") });
    expect(await cordoned()).toEqual([]);
    expect(await namespaces()).toEqual([]);
  });
});

onItsOwnPlane("a token that is revoked", () => {
  const { plane, newMachine, namespaces } = useShippedRoles();

  test.sequential("ends watch with exit 4 and the commands that remove what it made", async () => {
    const labels = { app: "shop" };
    const spec = { containers: [{ name: "app", image: "app" }] };
    await plane.apply([
      {
        apiVersion: "v1",
        kind: "Service",
        metadata: { name: "shop" },
        spec: { selector: labels, ports: [{ port: 80 }] },
      },
      { apiVersion: "v1", kind: "Pod", metadata: { name: "shop", labels }, spec },
    ]);
    const status = { phase: "Running", conditions: [{ type: "Ready", status: "True" }] };
    await plane.call("PATCH", "/api/v1/namespaces/default/pods/shop/status", { status });
    const machine = newMachine();
    const out = join(machine.env.DRAINLAB_HOME, "out");
    const watch = drainlab(["watch", "shop", "--context", "drainlab", "--out", out, "--", "true"], machine);
    await until(async () => expect((await plane.call("GET", "/apis/batch/v1/jobs")).items).toHaveLength(1));
    await plane.call("DELETE", "/api/v1/namespaces/drainlab-system/serviceaccounts/drainlab");

    const { exitCode, stderr } = await watch;
    const [, ending] = stderr.split("The cluster was not restored: the credentials were refused");
    expect(await namespaces()).toHaveLength(2);
    for (const name of await namespaces())
      expect(ending, stderr).toContain(`kubectl --context drainlab delete namespace ${name} `);
    expect(exitCode).toBe(4);
  });
});
