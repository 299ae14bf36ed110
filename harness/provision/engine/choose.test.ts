import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { DOCKER, hostFitsOwnEngine, hostHasDocker, machineWith } from "../../testing/stand-ins.js";
import { chooseEngine } from "./choose.js";
import { signOfDocker } from "./installed.js";
import { ENGINE_HOST_PACKAGES } from "./programs.js";
import { findRunningEngine } from "./running.js";

const PODMAN_FAILING = '[ "$1" = --version ] && echo "podman version 5.4.0"';
const IN_CONTEXT = `[ "$1" = context ] && echo unix:///home/me/.colima/docker.sock && exit; ${DOCKER.failing}`;
const REFUSAL = { exitCode: 4, message: expect.stringContaining("starts no engine of its own where one is installed") };

describe("an engine that is installed and does not answer is exit 4", () => {
  test.each([
    ["a stopped Docker", { docker: DOCKER.failing, dockerd: "" }, {}],
    ["a stopped rootless Docker", { docker: DOCKER.failing, "dockerd-rootless.sh": "" }, {}],
    ["a Docker with no client", { dockerd: "" }, {}],
    ["a Docker whose client is broken", { docker: "exit 1", dockerd: "" }, {}],
    ["one that DOCKER_HOST names", { docker: DOCKER.failing }, { DOCKER_HOST: "unix:///stopped.sock" }],
    ["one that the client's context names", { docker: IN_CONTEXT }, {}],
    ["Podman", { podman: PODMAN_FAILING }, {}],
    ["Podman beside a bare Docker client", { podman: PODMAN_FAILING, docker: DOCKER.failing }, {}],
    ["Podman under the name docker", { docker: PODMAN_FAILING }, {}],
  ])("%s", async (_, programs, env) => {
    machineWith(programs);
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    for (const image of [undefined, "packages"] as const)
      await expect(chooseEngine(image)).rejects.toMatchObject(REFUSAL);
  });

  test.each([
    ["docker", DOCKER.silent],
    ["docker", "/bin/sleep 600; exit 1"],
    ["podman", `${PODMAN_FAILING} || /bin/sleep 600`],
  ])("a slow %s", async (name, script) => {
    machineWith({ [name]: script });
    const error = await chooseEngine(undefined, { timeoutMs: 200 }).catch((error) => error);
    expect(error).toMatchObject(REFUSAL);
    expect(error.message).toMatch(new RegExp(`${name} is installed, but .* gave no answer in 0.2 s`));
  });

  test("and doctor says what shows it", async () => {
    const { call, changes } = machineWith({ docker: DOCKER.failing, dockerd: "" });
    const { exitCode, stdout } = await call("doctor");
    expect(stdout).toMatch(/docker is installed \(there is .*dockerd\)[^]*Start it/);
    expect([exitCode, changes()]).toEqual([4, []]);
  });
});

test("an interruption ends the wait for a slow engine", async () => {
  machineWith({ docker: DOCKER.silent });
  const waiting = findRunningEngine({ signal: AbortSignal.timeout(100), timeoutMs: 600_000 });
  await expect(waiting).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a running Podman is used beside a stopped Docker", async () => {
  const podman = `${PODMAN_FAILING} || echo '{"version": {"Version": "5.4.0"}}'`;
  machineWith({ docker: DOCKER.failing, dockerd: "", podman });
  expect(await chooseEngine(undefined)).toMatchObject({
    running: { engine: { kind: "podman" } },
    nodeImage: "kindest",
  });
});

describe.skipIf(hostHasDocker)("no engine is installed", () => {
  async function expectNone() {
    expect(await findRunningEngine()).toMatchObject({ isInstalled: false });
    if (hostFitsOwnEngine) expect(await chooseEngine(undefined)).toEqual({ running: undefined, nodeImage: "packages" });
  }

  test("where there is only Docker's client", async () => {
    machineWith({ docker: DOCKER.failing });
    await expectNone();
    vi.stubEnv("DOCKER_HOST", "unix:///var/run/docker.sock");
    await expectNone();
  });

  test("where there is only Podman's remote client, with no connection", async () => {
    const { bin } = machineWith({ "podman-remote": PODMAN_FAILING });
    symlinkSync("podman-remote", join(bin, "podman"));
    await expectNone();
    vi.stubEnv("CONTAINER_HOST", "unix:///stopped.sock");
    expect(await findRunningEngine()).toMatchObject({ isInstalled: true });
  });

  test("after drainlab's own engine has put its programs on the machine", async () => {
    const { install, bin, home } = machineWith({ docker: DOCKER.failing });
    for (const name of Object.keys(ENGINE_HOST_PACKAGES).filter((sign) => !sign.startsWith("/")))
      install(name, "false");
    const built = join(home, "builds/engine-0/bin");
    mkdirSync(built, { recursive: true });
    writeFileSync(join(built, "dockerd"), "", { mode: 0o755 });
    await expectNone();
    vi.stubEnv("PATH", `${built}:${bin}`);
    vi.stubEnv("DOCKER_HOST", `unix://${home}/engine/docker.sock`);
    await expectNone();
  });

  test.each(["run/docker.sock", "lib/systemd/system/docker.service", "opt/docker-desktop", ".docker/desktop"])(
    "unless there is %s, even as a dead link",
    async (file) => {
      const { folder } = machineWith();
      expect(await signOfDocker(undefined, folder)).toBeUndefined();
      mkdirSync(dirname(join(folder, file)), { recursive: true });
      symlinkSync("gone", join(folder, file));
      expect(await signOfDocker(undefined, folder)).toContain(file);
    },
  );
});
