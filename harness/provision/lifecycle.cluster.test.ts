import { readFileSync, readlinkSync } from "node:fs";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { sleep } from "../basics/wait.js";
import { clusterName, drainlabHome } from "../cluster/host/context.js";
import { drainlab, runFolder, succeed } from "../testing/drainlab.js";
import { cannotStartOwnEngine, hostState, processes } from "../testing/host.js";

describe.skipIf(await cannotStartOwnEngine())("drainlab's own engine", () => {
  const name = clusterName(drainlabHome());
  afterAll(() => succeed(["cluster", "down"]));

  test("confines its cluster, and leaves the host as it was", async () => {
    const before = hostState();
    await succeed(["cluster", "up"]);

    const { processes: running, cgroups, ...untouched } = hostState();
    expect(before).toMatchObject(untouched);
    expect(cgroups).toContain(name);
    expect(readFileSync(`/sys/fs/cgroup/memory/${name}/memory.limit_in_bytes`, "utf8")).toBe(`${8 * 2 ** 30}\n`);
    expect(readFileSync(`/sys/fs/cgroup/pids/${name}/pids.max`, "utf8")).toBe("8192\n");

    const kubelets = running.filter(({ command }) => command[0].endsWith("/kubelet"));
    expect(kubelets).toHaveLength(3);
    for (const { pid } of kubelets) expect(readFileSync(`/proc/${pid}/cgroup`, "utf8")).toContain(`memory:/${name}/`);

    const dockerd = processes().find(({ command }) => command[0] === "dockerd");
    for (const kind of ["net", "mnt", "pid"]) {
      expect(readlinkSync(`/proc/${dockerd.pid}/ns/${kind}`)).not.toBe(readlinkSync(`/proc/self/ns/${kind}`));
    }
    expect(readFileSync(`/proc/${dockerd.pid}/net/route`, "utf8"), "a default route").not.toMatch(/^\S+\s+00000000\s/m);

    const onNode = (script) =>
      succeed(["cluster", "exec", "--", "docker", "exec", `${name}-worker`, "sh", "-c", script]);
    expect(await onNode("find /dev -type b -o -name 'tty?*' -o -name kvm -o -name 'watchdog*'")).toBe("");
    expect(await onNode("findmnt --noheadings --output OPTIONS --target /proc/sys/fs/nr_open")).toMatch(/^ro,/);

    await succeed(["cluster", "down"]);
    expect(hostState()).toEqual(before);
  });

  test("is gone after a run that is interrupted while it creates the cluster", async () => {
    const before = hostState();
    const run = runFolder();
    onTestFinished(run.remove);
    const running = drainlab(["run", "quick", "--out", run.out]);
    await running.says("Creating the cluster");
    await sleep(8000);
    running.kill("SIGINT");

    expect((await running).exitCode).toBe(130);
    expect(run.result()).toMatchObject({ complete: false, exitCode: 130, cluster: null });
    expect(hostState()).toEqual(before);
  });
});
