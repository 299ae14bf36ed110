import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { drainlabHome } from "../cluster/host/context.js";
import { readState } from "../cluster/state.js";
import { drainlab, kubectl, runFolder, succeed } from "../testing/drainlab.js";
import { debianServers, serverFile } from "../testing/servers/image.js";
import * as users from "../testing/users-cluster.js";

describe.skipIf(inject("noCluster") || !users.canBuildServers)("verify --context, under the shipped RBAC", () => {
  const run = runFolder();
  let shared, unconfined, ended, before, after;
  const verify = (...flags: string[]) =>
    drainlab(["verify", "-f", serverFile("haproxy.yaml"), "--context", "shared", ...shared.images, ...flags], shared);

  beforeAll(async () => {
    await succeed(["cluster", "load", await debianServers()]);
    await users.grant("watch");
    await users.grant("verify");
    shared = await users.sharedContext(run.folder);
    await users.apply([
      users.namespace("shop", users.RESTRICTED),
      users.namespace("drainlab-probes", users.RESTRICTED),
    ]);
    // It waits for the most part, so it runs beside the rest of the set-up.
    const stopping = (await users.enforcesPolicies()) ? undefined : verify("--yes", "--out", `${run.out}-stopped`);
    // The original, which has the copy's names and holds its node port.
    await kubectl("apply", "--filename", serverFile("haproxy.yaml"));
    await kubectl("--namespace", "shop", "delete", "hpa", "edge");
    await kubectl("--namespace", "shop", "rollout", "status", "deployment/edge");
    unconfined = await stopping;

    before = await users.everyObject();
    ended = await verify(
      ...["--patch", serverFile("haproxy-fix.yaml"), "--slow-path", "/export", "--repeat", "1"],
      ...["--header", "Authorization: Bearer marker-in-a-header", "--yes", "--out", run.out],
      ...["--like-namespace", "shop", "--probe-namespace", "drainlab-probes", "--allow-egress", "all"],
    );
    after = await users.everyObject();
  });
  afterAll(async () => {
    await kubectl("delete", "clusterrole", "edge", "--ignore-not-found");
    await Promise.all([users.removeNamespaces("shop", "drainlab-probes"), users.revokeAll()]);
  });
  afterAll(run.removeAfterSuite);

  test("where no network policy is enforced, it stops before it creates the copy", ({ skip }) => {
    skip(!unconfined);
    expect(unconfined.stderr).toMatch(/copy was not created.*does not enforce network policies[^]*--allow-egress all/);
    expect(unconfined.exitCode).toBe(4);
    expect(before).not.toContainEqual(expect.stringMatching(/^Namespace \S+ drainlab-\w+-r1/));
  });

  test("HAProxy fails when SIGTERM stops it, and passes with a soft stop", () => {
    expect(run.trial("as-is"), ended.stderr).toMatchObject({
      verdict: "fail",
      causes: { "cut-in-flight": expect.any(Number) },
    });
    expect(run.trial("patched"), ended.stdout).toMatchObject({ verdict: "pass", terminations: 2 });
    expect(run.result().cluster.context).toBe("shared");
    expect(ended.exitCode).toBe(0);
  });

  test("every object is as it was", () => {
    expect(before).toContainEqual(expect.stringMatching(/^Deployment shop edge \d+/));
    expect(after).toEqual(before);
  });

  test("no Secret, header or token is in the output", () => {
    const output = users.allTextIn(run.out) + ended.stdout + ended.stderr;
    expect(output).toContain("Authorization");
    for (const secret of ["marker-in-a", btoa("marker-in-a-secret"), shared.token])
      expect(output).not.toContain(secret);
  });

  test("the account cannot write outside drainlab's namespaces", async () => {
    const { tools } = await readState(drainlabHome());
    const create = ["--context=shared", "--namespace=shop", "create", "configmap", "stray"];
    const { stderr } = await execa(tools.kubectl, create, { env: shared.env, reject: false });
    expect(stderr).toContain("drainlab may change only namespaces whose names begin with drainlab-");
  });
});
