/** Tells an engine that is installed but does not answer from a client that has no engine. */
import { lstatSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, join, sep } from "node:path";
import which from "which";
import { drainlabHome } from "../../cluster/host/context.js";
import { systemPath } from "../host/debian.js";

const USUAL_SOCKET = /^unix:\/\/(\/var)?\/run\/docker\.sock$/;

// runc, iptables and containerd are left out: none of them is a Docker, and drainlab itself installs the first two.
const DOCKER_PROGRAMS = ["dockerd", "dockerd-rootless.sh", "colima", "rdctl"];
const DOCKER_FILES = [
  "/run/docker.sock",
  "/var/run/docker.sock",
  "/usr/bin/dockerd",
  "/usr/local/bin/dockerd",
  "/usr/lib/systemd/system/docker.service",
  "/lib/systemd/system/docker.service",
  "/etc/systemd/system/docker.service",
  "/snap/docker",
  "/opt/docker-desktop",
  "/mnt/wsl/docker-desktop",
  "/Applications/Docker.app",
];
const DOCKER_FILES_OF_USER = [".docker/desktop", ".config/systemd/user/docker.service"];

/** `cluster exec` puts the programs and the socket of drainlab's own engine in the environment. */
const isOurs = (place: string): boolean =>
  ["builds", "engine"].some((folder) => place.replace("unix://", "").startsWith(join(drainlabHome(), folder, sep)));

/** A stopped engine can leave a link to a socket that is gone. */
function isThere(path: string): boolean {
  try {
    lstatSync(path);
    return true;
  } catch {
    return false;
  }
}

/** Describes the evidence that a Docker engine is installed. `endpoint` is where its client looks for one. */
export async function signOfDocker(endpoint: string | undefined, root = "/"): Promise<string | undefined> {
  if (endpoint && !USUAL_SOCKET.test(endpoint) && !isOurs(endpoint))
    return "DOCKER_HOST or the client's context names one";
  const programs = await Promise.all(
    DOCKER_PROGRAMS.map(async (name) => (await which(name, { all: true, nothrow: true, path: systemPath() })) ?? []),
  );
  const files = [
    ...DOCKER_FILES.map((file) => join(root, file)),
    ...DOCKER_FILES_OF_USER.map((file) => join(homedir(), file)),
  ];
  const found = [...programs.flat().filter((path) => !isOurs(path)), ...files].find(isThere);
  return found && `there is ${found}`;
}

/** Podman has no daemon, so its program is the engine, unless it is the build that only talks to a remote one. */
export function signOfPodman(client: string, hasConnection: boolean): string | undefined {
  if (!basename(realpathSync(client)).startsWith("podman-remote")) return `there is ${client}`;
  return hasConnection ? "the client has a connection to one" : undefined;
}
