import { describe, expect, test } from "vitest";
import { dockerWith, hostFitsOwnEngine, machineWith } from "../../testing/stand-ins.js";
import { readDockerInfo, readPodmanInfo } from "../engine/info.js";
import { checkRoom, roomOfIdleCluster } from "./room.js";
import { checkRootless } from "./rootless.js";

const STOCK = { workers: 2, hasCgroupV2: true };

describe("room for a new cluster", () => {
  const statusOf = (free: object, shape = STOCK) => checkRoom(free, shape, roomOfIdleCluster(shape, false))[0].status;

  test.each([
    [54, "lacking"],
    [118, "low"],
    [502, "ok"],
  ])("%i free inotify instances are %s", (inotifyInstances, status) => {
    expect(statusOf({ inotifyInstances })).toBe(status);
  });

  test("the default limit is too low for six workers, but on cgroup v1 it slows nothing", () => {
    expect(statusOf({ inotifyInstances: 118 }, { ...STOCK, workers: 6 })).toBe("lacking");
    expect(statusOf({ inotifyInstances: 118 }, { ...STOCK, hasCgroupV2: false })).toBe("ok");
  });

  test.each([
    [1, "lacking"],
    [1.92, "low"],
    [3.8, "ok"],
  ])("a virtual machine of %f GiB is %s", (gib, status) => expect(statusOf({ memoryMib: gib * 1024 })).toBe(status));
});

describe("a rootless engine", () => {
  const podman = (host: object) =>
    readPodmanInfo(JSON.stringify({ host: { security: { rootless: true }, cgroupVersion: "v2", ...host } }));
  const all = { CPUShares: true, MemoryLimit: true, PidsLimit: true, CgroupVersion: "2", CgroupDriver: "systemd" };
  const docker = (fields: object) =>
    readDockerInfo(JSON.stringify({ SecurityOptions: ["name=rootless"], ...all, ...fields }));

  test.each([
    [podman({ cgroupControllers: ["cpu", "io", "memory", "pids"] }), "ok", "delegated"],
    [podman({ cgroupControllers: ["memory", "pids"] }), "lacking", "user: cpu"],
    [podman({ cgroupControllers: null }), "lacking", "cpu, memory, pids"],
    [podman({ cgroupVersion: "v1" }), "lacking", "needs cgroup v2"],
    [docker({}), "ok", "delegated"],
    [docker({ CPUShares: false }), "lacking", "user: cpu"],
    [docker({ CgroupDriver: "none" }), "lacking", "cpu, memory, pids"],
  ])("case %#", (info, status, words) => {
    expect(checkRootless(info)).toMatchObject([{ status, found: expect.stringContaining(words) }]);
  });

  test("an engine with root needs no delegation", () => {
    expect(checkRootless(docker({ SecurityOptions: null, CPUShares: false }))).toEqual([]);
  });
});

describe("doctor", () => {
  test("goes by the engine's virtual machine, and says what it cannot know", async () => {
    const desktop = dockerWith({ KernelVersion: "6.10.14-linuxkit", MemTotal: 3.8 * 2 ** 30, NCPU: 8 });
    const { call } = machineWith({ docker: `[ "$1" = images ] && exit; ${desktop}` });
    const { exitCode, stdout } = await call("doctor");
    expect(stdout).toMatch(/ok +cores +8\nok +memory +3\.8 GiB[^]*unknown +images[^]*provided that it can download/);
    expect(stdout).not.toContain("inotify");
    expect(exitCode).toBe(0);
  });

  test.skipIf(!hostFitsOwnEngine)("does not call drainlab's own engine ok", async () => {
    const { stdout } = await machineWith().call("doctor");
    expect(stdout).toMatch(/^risky +engine[^]*only at the risk named above/);
  });
});
