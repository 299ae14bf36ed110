import { readFileSync } from "node:fs";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { noControlPlane, useControlPlane } from "../testing/control-plane.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { serverFile } from "../testing/servers/image.js";

describe.skipIf(noControlPlane)("verify --context creates nothing, on a real API server", () => {
  const plane = useControlPlane();
  const namespaces = async () => (await plane.call("GET", "/api/v1/namespaces")).items.map((it) => it.metadata.name);

  const grant = (role: string) => plane.apply(readFileSync(packageFile("rbac", `${role}.yaml`), "utf8"));

  beforeAll(async () => {
    await grant("watch");
    await plane.addServiceAccountContext("drainlab-system", "drainlab");
  }, 60_000);

  /** As the shipped account. */
  async function refusal(...flags: string[]) {
    const run = runFolder();
    onTestFinished(run.remove);
    const command = ["verify", "-f", serverFile("haproxy.yaml"), "--context", "drainlab", "--out", run.out, ...flags];
    const ended = await drainlab(command, plane);
    expect(await namespaces()).not.toContainEqual(expect.stringMatching(/^drainlab-(?!system$)/));
    return ended;
  }

  test("without its permissions, which it lists, or with nobody to ask", { timeout: 90_000 }, async () => {
    const withoutRole = await refusal("--yes");
    expect(withoutRole.stderr).toMatch(/lacks these permissions[^]*create services[^]*rbac\/verify\.yaml/);
    expect(withoutRole.exitCode).toBe(4);

    await grant("verify");
    const unasked = await refusal("--allow-egress", "all");
    expect(unasked.stderr).toMatch(/The copy leaves out cluster-scoped objects: clusterrole\/edge/);
    expect(unasked.stderr).toMatch(/Each gets: .*secret\/edge[^]*reaches whatever its configuration names[^]*--yes/);
    expect(unasked.exitCode).toBe(2);
  });
});
