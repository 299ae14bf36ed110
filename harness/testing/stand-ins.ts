import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { release } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import { AGREED_VARIABLE } from "../provision/engine/consent.js";
import { signOfDocker } from "../provision/engine/installed.js";
import { hasCgroupV1 } from "../provision/host/cgroup.js";
import { drainlab, runFolder } from "./drainlab.js";

const docker = (info: string) =>
  `case "$1" in --version) echo "Docker version 28.0.0";; info) ${info};; *) exit 1;; esac`;

/** A Docker on this machine's kernel whose `info` has these fields. */
export function dockerWith(fields: object) {
  const usual = {
    ServerVersion: "28.0.0",
    MemTotal: 8 * 2 ** 30,
    NCPU: 4,
    DockerRootDir: "/",
    KernelVersion: release(),
  };
  return docker(`echo '${JSON.stringify({ ...usual, ...fields })}'`);
}

export const DOCKER = {
  /** With too little memory for a cluster, so that a run ends there. */
  running: dockerWith({ MemTotal: 2 ** 30 }),
  failing: docker("exit 1"),
  silent: docker("/bin/sleep 600; exit 1"),
};

/** What a run says here when it has got as far as starting the own engine. */
export const REACHED_OWN_ENGINE = /too long for a socket/;

/** A Docker of the machine's own shows through any PATH. */
export const hostHasDocker = (await signOfDocker(undefined)) !== undefined;

export const hostFitsOwnEngine =
  !hostHasDocker && process.platform === "linux" && process.arch === "x64" && process.getuid() === 0 && hasCgroupV1();

const UNSET = ["DOCKER_HOST", "DOCKER_CONTEXT", "CONTAINER_HOST", "CONTAINER_CONNECTION", AGREED_VARIABLE];

/**
 * For one test, a machine whose PATH has only these scripts. No engine can start on it: its home is too long for the
 * engine's socket, which is checked first, and every program that could install or start one fails.
 */
export function machineWith(programs: Record<string, string> = {}) {
  const run = runFolder();
  const [bin, home, calls] = ["bin", "h".repeat(110), "calls"].map((name) => join(run.folder, name));
  mkdirSync(bin);
  const install = (name: string, script: string) =>
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  for (const name of ["apt-get", "micromamba", "mmdebstrap", "unshare"])
    install(name, `echo ${name} >> '${calls}'; exit 1`);
  install("kind", '[ "$1" = version ] && echo "kind v0.31.0 go1.25 linux/amd64" || echo "kind version 0.31.0"');
  install("kubectl", `echo 'Client Version: v1.34.3'; echo '{"clientVersion": {"gitVersion": "v1.34.3"}}'`);
  for (const [name, script] of Object.entries(programs)) install(name, script);

  const env = { PATH: bin, HOME: run.folder, DRAINLAB_HOME: home };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  for (const name of UNSET) vi.stubEnv(name, undefined);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    run.remove();
  });
  return {
    ...run,
    bin,
    home,
    install,
    context: { home, signal: new AbortController().signal, note: () => undefined },
    call: (...args: string[]) => drainlab(args, { env }),
    /** The programs that would have changed the machine, and were called. */
    changes: () => (existsSync(calls) ? readFileSync(calls, "utf8").trim().split("\n") : []),
  };
}
