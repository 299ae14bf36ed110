/** Machines have stopped dead under drainlab's own engine. Here a fall costs nothing, and the console outlives it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import type { Shell } from "../machine/shell.js";
import { bareGuest, guestWithOwnEngine } from "../machine/snapshots.js";
import { guestFor } from "../testing/part.js";

const REPEATS = 3;
const COMPLAINT =
  /BUG|WARNING|Oops|panic|Call Trace|blocked for more than|rcu.*stall|soft lockup|unregister_netdevice|Out of memory/;

/** The lines of `print-state` that differ from those in the file `before`. */
async function changesIn(root: Shell) {
  // udev starts and ends its workers by itself.
  const linesOf = async (script) => (await root.run(script)).split("\n").filter((it) => !it.includes("(udev-worker)"));
  const [before, after] = [await linesOf("cat before"), await linesOf("print-state")];
  return { gone: before.filter((it) => !after.includes(it)), added: after.filter((it) => !before.includes(it)) };
}

test("the comparison finds no change on an idle machine, and finds each kind of leak", async () => {
  const { root, drainlab } = await guestFor("own-engine-control", await bareGuest(), "root");
  await root.run("print-state >before");
  expect(await root.run("stat -fc %T /sys/fs/cgroup/memory")).toBe("cgroupfs");
  const { stdout } = await drainlab("doctor");
  console.error(stdout);
  expect(stdout).not.toMatch(/^ok +engine/m);
  expect(stdout).toMatch(/^risky +engine/m);
  expect(await changesIn(root)).toEqual({ gone: [], added: [] });

  await root.run(`
    mount -t tmpfs leak /mnt
    mkdir /sys/fs/cgroup/memory/leak
    sysctl --quiet kernel.panic=7
    mknod /dev/leak c 1 3
    ip link add leak type bridge
    ip route add unreachable 192.0.2.0/24
    nft add table ip leak
    cp /usr/bin/sleep systemd && systemd-run --quiet ./systemd infinity`);
  const { added } = await changesIn(root);
  for (const kind of ["mount", "cgroup", "device", "network", "firewall"])
    expect(added).toContainEqual(expect.stringMatching(`^${kind} .*leak`));
  for (const line of ["sysctl /proc/sys/kernel/panic:7", "module bridge", "process systemd #2"])
    expect(added).toContain(line);
  expect(added).toContainEqual(expect.stringMatching(/^route .*192\.0\.2\.0/));
});

async function guestWithEngine(name: string) {
  const part = await guestFor(`own-engine-${name}`, await guestWithOwnEngine(), "root");
  const { root, guest, reports } = part;

  async function expectNothingGotOut() {
    await root.run("npx drainlab cluster down");
    const { gone, added } = await changesIn(root);
    const kernelLog = await root.run("dmesg");
    writeFileSync(join(reports, "changes.json"), JSON.stringify({ gone, added }, null, 2));
    writeFileSync(join(reports, "kernel.log"), kernelLog);

    // The kernel loads a module when any namespace needs it, and a module brings its own sysctls.
    expect({ gone, added: added.filter((line) => !/^(module|sysctl) /.test(line)) }).toEqual({ gone: [], added: [] });
    expect(`${kernelLog}\n${await guest.serialLog()}`).not.toMatch(COMPLAINT);
  }
  return { ...part, expectNothingGotOut };
}

test.each(["poweroff", "power-cut", "drain+poweroff"])("%s, and then cluster down", async (disruption) => {
  const { runToGreen, expectNothingGotOut } = await guestWithEngine(disruption);
  const { result } = await runToGreen(`run --variant graceful --disruption ${disruption} --repeat ${REPEATS}`);
  expect(result.trials[0].repeats).toBe(REPEATS);
  await expectNothingGotOut();
});

const onWorker = (command: string) =>
  `npx drainlab cluster exec -- sh -c 'docker exec $(docker ps -qf name=worker2) ${command}'`;

test.each([
  ["at-rest", "true"],
  ["during-shutdown", onWorker("systemctl --no-block poweroff")],
  [
    "during-rollout",
    "npx drainlab run quick --out run >log 2>&1 & until grep -qs disruption run/record/*/*/harness*; do sleep 1; done",
  ],
])("a killed engine, %s", async (when, script) => {
  const { root, expectNothingGotOut } = await guestWithEngine(`killed-${when}`);
  await root.run(`
    ${script}
    kill -KILL $(cat .cache/drainlab/engine/pid)
    wait
    timeout 60 sh -c 'while pgrep -x "kubelet|dockerd|containerd"; do sleep 1; done' >/dev/null`);
  await expectNothingGotOut();
});
