import { expect, test } from "vitest";
import { roomOfIdleCluster } from "../../harness/provision/checks/room.js";
import { bootedGuest, guestWithCluster } from "../machine/snapshots.js";
import { guestFor } from "../testing/part.js";

test("on a stock machine, doctor says what will be slower and what it cannot know", async () => {
  const { user, drainlab } = await guestFor("doctor", await bootedGuest());
  expect(await user.run("id -u")).not.toBe("0");
  expect(await user.run("cat /proc/sys/fs/inotify/max_user_instances; stat -fc %T /sys/fs/cgroup")).toBe(
    "128\ncgroup2fs",
  );

  const { exitCode, stdout } = await drainlab("doctor");
  expect(stdout).toMatch(/^ok +engine +docker[^]*^low +inotify.* 4 trials[^]*sudo sysctl[^]*^unknown +images/m);
  // 4 GiB hold most of the matrix's 11 trials, which is no reason to refuse the machine.
  expect(stdout).toMatch(/^low +memory.* enough for (9|10) trials/m);
  expect(stdout).toContain("provided that it can download the images");
  expect(exitCode).toBe(0);
});

test("the running cluster takes what doctor expects, and has its CPU weights", async () => {
  const { user, drainlab } = await guestFor("doctor-of-cluster", await guestWithCluster());
  const { stdout } = await drainlab("doctor");
  console.error(stdout);
  const idle = roomOfIdleCluster({ workers: 2, hasCgroupV2: true }, false);
  const ofHost = 128 - idle.inotifyInstances - Number(/(\d+) instances free/.exec(stdout)[1]);
  expect(ofHost).toBeGreaterThanOrEqual(5);
  expect(ofHost).toBeLessThanOrEqual(15);

  const onNode = (role: string, command: string) => user.run(`docker exec $(docker ps -qf 'name=${role}$') ${command}`);
  const weights = "cat /sys/fs/cgroup/cpu.weight /sys/fs/cgroup/kubelet.slice/cpu.weight";
  expect(await onNode("control-plane", weights)).toBe("400\n400");
  expect(await onNode("worker", weights)).toBe("100\n400");
  expect(await onNode("worker", "stat -c %a /etc /etc/systemd/logind.conf.d")).toBe("755\n755");
});
