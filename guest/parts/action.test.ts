import { join } from "node:path";
import { expect, test } from "vitest";
import { runAction } from "../../action/testing/runner.js";
import { packageFile } from "../../harness/basics/package-files.js";
import { condaEnvironment } from "../build/cache.js";
import { TARBALL } from "../machine/install.js";
import { bootedGuest, DOCKER_USER } from "../machine/snapshots.js";
import { guestFor, STAND_IN_NODES } from "../testing/part.js";

test("the action's steps test a chart, and what they cache is enough for the next job", async () => {
  const helm = await condaEnvironment("helm", ["kubernetes-helm=3"]);
  const { root, user, drainlab, fetchResult, buildShop } = await guestFor("action", await bootedGuest());
  await root.send(join(helm, "bin/helm"), "/usr/local/bin");
  await user.send(packageFile("action"), "checkout");
  await buildShop();
  await user.write("my values.yaml", "image: shop:dev\n");
  const home = `/home/${DOCKER_USER}`;
  const machine = { attempt: user.attempt, actionPath: `${home}/checkout`, temp: `${home}/temp` };
  const inputs = {
    package: TARBALL,
    chart: "service/chart",
    values: "my values.yaml",
    load: "shop:dev",
    args: `${STAND_IN_NODES} --disruption rollout --repeat 1 -H 'X-Text: $(touch ran)'`,
  };

  const first = await runAction(inputs, machine);
  expect(first, first.log).toMatchObject({ exitCode: 0, outputs: { verdict: "pass" } });
  expect(first.summary).toMatch(/rollout · PASS[^]*Under test: deployment\/shop/);
  expect(first.values["steps.images.outputs.packed"]).toBe("true");
  expect((await fetchResult(first.outputs.report, "run")).trials).toHaveLength(1);
  expect(await user.run("ls")).not.toMatch(/^ran$/m);

  // The next job has only the cache. It gets no further than its input, since that needs no cluster.
  await user.run("docker system prune --all --force >/dev/null; rm -r .npm/_cacache");
  const next = await runAction({ ...inputs, chart: "missing" }, machine);
  expect(next, next.log).toMatchObject({ exitCode: 2, outputs: { verdict: "error" } });
  expect((await drainlab("doctor")).stdout).toMatch(/ok +images/);
});
