import { expect, test } from "vitest";
import { bootedGuest, PODMAN_USER } from "../machine/snapshots.js";
import { guestFor, STAND_IN_NODES } from "../testing/part.js";

const RESTART_SESSIONS = `systemctl daemon-reload && systemctl restart user@$(id -u ${PODMAN_USER})`;
const OVERRIDE = "/run/systemd/system/user@.service.d";

test("rootless Podman is told at once of a controller that it lacks", async () => {
  const { root, user, drainlab } = await guestFor("podman-refusal", await bootedGuest(), PODMAN_USER);
  // Before systemd 252, this was the default.
  await root.run(`
    mkdir ${OVERRIDE} && printf '[Service]\\nDelegate=\\nDelegate=memory pids\\n' >${OVERRIDE}/old.conf
    ${RESTART_SESSIONS}`);
  const lacking = await drainlab(`run quick ${STAND_IN_NODES}`);
  expect(lacking.stderr).toMatch(/lacks cgroup delegation: not delegated to this user: cpu\..*Delegate=yes/);
  expect(lacking.exitCode).toBe(4);
  expect(await user.run("podman images --quiet")).toBe("");

  await root.run(`rm -r ${OVERRIDE} && ${RESTART_SESSIONS}`);
  expect((await drainlab("doctor")).stdout).toMatch(/ok +engine +podman .*rootless[^]*ok +cgroups/);
});

test("rootless Podman runs quick", async () => {
  const { user, runToGreen } = await guestFor("podman", await bootedGuest(), PODMAN_USER);
  const { result } = await runToGreen(`run quick ${STAND_IN_NODES}`);
  expect(result.cluster).toMatchObject({ engine: "podman", nodeImage: "kindest" });
  expect(await user.run("podman ps --all --quiet; podman volume ls --quiet")).toBe("");
});
