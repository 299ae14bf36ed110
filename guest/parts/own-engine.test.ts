/** Machines have stopped dead under drainlab's own engine. Here a fall costs nothing, and the console outlives it. */
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { guestWithOwnEngine } from "../machine/snapshots.js";
import { guestFor } from "../testing/part.js";

const REPEATS = 3;
const COMPLAINT =
  /BUG|WARNING|Oops|panic|Call Trace|blocked for more than|rcu.*stall|soft lockup|unregister_netdevice|Out of memory/;

async function guestWithEngine(name: string) {
  const part = await guestFor(`own-engine-${name}`, await guestWithOwnEngine(), "root");
  const { root, guest, reports } = part;

  async function expectNothingGotOut() {
    await root.run("npx drainlab cluster down");
    const [before, after] = [(await root.run("cat before")).split("\n"), (await root.run("print-state")).split("\n")];
    const [gone, added] = [before.filter((it) => !after.includes(it)), after.filter((it) => !before.includes(it))];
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
  expect(result.trials[0].repeats).toHaveLength(REPEATS);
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
