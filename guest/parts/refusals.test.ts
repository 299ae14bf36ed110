import { expect, test } from "vitest";
import { stringify } from "yaml";
import type { Shell } from "../machine/shell.js";
import { bootedGuest, guestWithCluster } from "../machine/snapshots.js";
import { guestFor, STAND_IN_NODES } from "../testing/part.js";

const limitTo = (instances: number) => `sysctl --quiet fs.inotify.max_user_instances=${instances}`;

async function expectNothingLeft(user: Shell) {
  expect(await user.run("docker ps --all --quiet; docker volume ls --quiet")).toBe("");
  expect(await user.run("ls .cache/drainlab")).not.toMatch(/^(cluster|lock)$/m);
}

test("a limit that is too low, or a stopped registry, is named before any node exists", async () => {
  const { root, user, drainlab } = await guestFor("refusals", await bootedGuest());
  await root.run(limitTo(64));
  const tooLow = await drainlab(`run quick ${STAND_IN_NODES}`);
  expect(tooLow.stderr).toMatch(/Not enough inotify instances: .*sudo sysctl fs\.inotify\.max_user_instances=512/);
  expect(tooLow.exitCode).toBe(4);
  expect(await drainlab("doctor")).toMatchObject({ exitCode: 4, stdout: expect.stringMatching(/lacking +inotify/) });
  await expectNothingLeft(user);

  await root.run(`${limitTo(128)}; systemctl stop registry@mirror`);
  const stopped = await drainlab(`run quick ${STAND_IN_NODES}`);
  expect(stopped.stderr).toMatch(/could not pull docker\.io\/kindest\/node:\S+: the registry cannot be reached/);
  expect(stopped.exitCode).toBe(4);
  await expectNothingLeft(user);
});

test("a running cluster with no room for a round, and a cluster that does not come up, say why", async () => {
  const { root, user, drainlab } = await guestFor("refusals-of-cluster", await guestWithCluster());
  await root.run(limitTo(80));
  const noRoom = await drainlab("run quick");
  expect(noRoom.stderr).toMatch(/Not enough inotify instances: quick\/\S+ needs \d+ even in a round of its own/);
  expect(noRoom.exitCode).toBe(4);
  expect(await user.run("npx drainlab cluster exec -- kubectl get namespaces")).not.toContain("drainlab");
  await root.run(limitTo(128));
  await user.run("npx drainlab cluster down");

  async function expectFailure(flags: string, cause: RegExp) {
    const { exitCode, stderr } = await drainlab(`cluster up ${STAND_IN_NODES} ${flags}`);
    expect(stderr).toMatch(cause);
    expect(exitCode).toBe(4);
    const logs = /kind's logs are in (\S+)/.exec(stderr)?.[1];
    expect(await user.run(`ls ${logs}/error.txt ${logs}/*worker/inspect.json`)).toContain("inspect.json");
    await expectNothingLeft(user);
  }

  // The guest's registry has this port.
  const extraPortMappings = [{ containerPort: 80, hostPort: 5000, listenAddress: "127.0.0.1" }];
  const nodes = [{ role: "control-plane", extraPortMappings }, { role: "worker" }, { role: "worker" }];
  await user.write("kind.yaml", stringify({ kind: "Cluster", apiVersion: "kind.x-k8s.io/v1alpha4", nodes }));
  await expectFailure("--kind-config kind.yaml", /did not come up: a port that it publishes is in use/);

  // A user with no root cannot see these, so the check before the cluster lets it through.
  await root.run(`systemd-run --quiet perl -e '1 while syscall(294, 0) >= 0; sleep'`);
  await expectFailure("", /did not come up: this machine ran out of inotify instances/);
});
