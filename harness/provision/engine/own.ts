import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EnvironmentError } from "../../basics/errors.js";
import { packageFile } from "../../basics/package-files.js";
import { waitFor } from "../../basics/wait.js";
import { askCommand } from "../../cluster/host/command.js";
import { clusterName, type Context } from "../../cluster/host/context.js";
import type { Engine } from "../../cluster/host/engine.js";
import { createCappedCgroup, removeCgroup } from "../host/cgroup.js";
import { installHostPackages, OWN_PID_AND_MOUNT_NAMESPACES, systemPath } from "../host/debian.js";
import { ENGINE_HOST_PACKAGES, provideEnginePrograms } from "./programs.js";

const MAX_SOCKET_PATH_BYTES = 107;

export const ownEngineFolder = (home: string): string => join(home, "engine");

function filesOf(home: string): Record<"folder" | "pid" | "log" | "config" | "socket" | "apiSocket", string> {
  const folder = ownEngineFolder(home);
  return {
    folder,
    pid: join(folder, "pid"),
    log: join(folder, "log"),
    config: join(folder, "daemon.json"),
    socket: join(folder, "docker.sock"),
    apiSocket: join(folder, "api.sock"),
  };
}

/** The process whose end stops the engine. Ids are reused, so the stored one counts only if it names our socket. */
export function ownEnginePid(home: string): number | undefined {
  const files = filesOf(home);
  try {
    const pid = Number(readFileSync(files.pid, "utf8"));
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0").includes(files.apiSocket) ? pid : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Starts a Docker engine in PID, mount and network namespaces of its own, with its containers under a capped cgroup.
 * `apiPort` on its loopback appears on the host's. It starts empty, so nothing of a dead engine can come back to life.
 */
export async function startOwnEngine(apiPort: number, context: Context): Promise<Engine> {
  const { home, signal } = context;
  const files = filesOf(home);
  if (Buffer.byteLength(files.socket) > MAX_SOCKET_PATH_BYTES) {
    throw new EnvironmentError(`${files.socket} is too long for a socket. Set DRAINLAB_HOME to a shorter path.`);
  }
  await installHostPackages(ENGINE_HOST_PACKAGES, context);
  const programs = await provideEnginePrograms(context);

  context.note("Starting drainlab's own engine");
  await stopOwnEngine(home);
  // Whoever can open the sockets in this folder has root on this machine.
  await mkdir(files.folder, { mode: 0o700 });
  const cgroups = await createCappedCgroup(clusterName(home));
  const host = `unix://${files.socket}`;
  const config = { hosts: [host], "data-root": join(files.folder, "data"), "cgroup-parent": `/${clusterName(home)}` };
  await writeFile(files.config, JSON.stringify(config));

  const relay = [
    process.execPath,
    packageFile("dist/harness/provision/engine/relay.js"),
    `${apiPort}`,
    files.apiSocket,
  ];
  const start = ["sh", packageFile("images/engine/start.sh"), ...relay, "--config-file", files.config];
  const log = openSync(files.log, "a");
  const child = spawn("unshare", [...OWN_PID_AND_MOUNT_NAMESPACES, join(programs, "tini-static"), "--", ...start], {
    cwd: "/",
    env: { PATH: `${programs}:${systemPath()}`, CGROUPS_TO_JOIN: cgroups.join(" ") },
    stdio: ["ignore", log, log],
    detached: true,
  });
  writeFileSync(files.pid, String(child.pid));
  closeSync(log);
  let exited = false;
  for (const event of ["exit", "error"]) child.once(event, () => (exited = true));
  child.unref();

  const engine: Engine = {
    kind: "own",
    client: join(programs, "docker"),
    env: {
      DOCKER_HOST: host,
      // The user's own client settings could name another engine, or a proxy that the nodes cannot reach.
      DOCKER_CONTEXT: "",
      DOCKER_TLS_VERIFY: "",
      DOCKER_CONFIG: join(files.folder, "client"),
      DOCKER_BUILDKIT: "0",
      KIND_EXPERIMENTAL_PROVIDER: "docker",
    },
  };
  const answers = (): Promise<string | undefined> => askCommand(engine.client, ["info"], { env: engine.env, signal });
  if (!(await waitFor(async () => exited || (await answers()), { timeoutMs: 60_000, signal })) || exited) {
    const end = (await readFile(files.log, "utf8")).trimEnd().split("\n").slice(-15);
    throw new EnvironmentError(["drainlab's own engine did not start. Its log ends:", ...end].join("\n  "));
  }
  return engine;
}

/** Ends the engine and all that runs in it, and removes its cgroups and files. It also clears up after a dead one. */
export async function stopOwnEngine(home: string): Promise<void> {
  const { folder } = filesOf(home);
  if (!existsSync(folder)) return;
  const pid = ownEnginePid(home);
  if (pid !== undefined) process.kill(pid, "SIGKILL");
  await waitFor(() => ownEnginePid(home) === undefined, { timeoutMs: 10_000 });
  await removeCgroup(clusterName(home));
  await rm(folder, { recursive: true, force: true, maxRetries: 10 });
}
