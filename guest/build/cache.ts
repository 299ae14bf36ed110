import { join } from "node:path";
import { packageFile } from "../../harness/basics/package-files.js";
import { NEVER } from "../../harness/basics/wait.js";
import { cachedBuild } from "../../harness/cluster/host/cache.js";
import { runCommand } from "../../harness/cluster/host/command.js";
import { drainlabHome } from "../../harness/cluster/host/context.js";
import { bootstrapDebian, DEBIAN_SUITE, systemPath } from "../../harness/provision/host/debian.js";
import { installFromCondaForge } from "../../harness/provision/host/requirements.js";

export const guestFolder = (...path: string[]): string => join(drainlabHome(), "guest", ...path);
export const guestFile = (...path: string[]): string => packageFile("guest/files", ...path);

export const run = (file: string, ...args: string[]): Promise<string> =>
  runCommand(file, args, { env: { PATH: systemPath() }, timeoutMs: 30 * 60_000 });

/**
 * Returns the folder of a build, making it first if need be. A folder's name holds the hash of its inputs, so a build
 * lists the folders that it is made from among its own. Each kind has a cache to itself, so kinds can overlap.
 */
export function build(kind: string, inputs: unknown, make: (folder: string) => Promise<unknown>): Promise<string> {
  return cachedBuild(guestFolder(kind), { kind, inputs }, async (folder) => {
    const startedMs = performance.now();
    console.error(`Building the guest's ${kind} (once)`);
    await make(folder);
    console.error(`Built the guest's ${kind} in ${Math.round((performance.now() - startedMs) / 1000)} s`);
  });
}

/** Returns a Debian tree. Copy it before you change it. */
export async function debianTree(kind: string, packages: string[], suite = DEBIAN_SUITE): Promise<string> {
  const make = (folder: string): Promise<void> =>
    bootstrapDebian(join(folder, "tree"), "minbase", packages, NEVER, suite);
  return join(await build(kind, { suite, packages }, make), "tree");
}

export async function condaEnvironment(kind: string, specs: string[]): Promise<string> {
  const make = (folder: string): Promise<void> => installFromCondaForge(join(folder, "conda"), specs, NEVER);
  return join(await build(kind, specs, make), "conda");
}

/** Copies what is in `from` into `to`, with owners and modes. */
export const copyTree = (from: string, to: string): Promise<string> => run("cp", "--archive", `${from}/.`, to);

/** Copies files of this project into a tree. Folders that the tree has keep their modes. */
export async function addFiles(from: string, tree: string): Promise<void> {
  await run("sh", "-c", 'umask 022 && cp --recursive --no-preserve=mode "$1/." "$2"', "sh", from, tree);
}

/** Runs a script of `files/scripts` in a tree. Its mounts and processes end with it. It is offline unless it says so. */
export async function runInTree(tree: string, script: string, options: { online?: boolean } = {}): Promise<void> {
  const namespaces = ["--pid", "--mount", "--fork", "--kill-child", ...(options.online ? [] : ["--net"])];
  const enter = 'mount -t proc proc "$1/proc" && exec chroot "$1" /bin/sh -euc "$(cat "$2")"';
  await run("unshare", ...namespaces, "sh", "-c", enter, "sh", tree, guestFile("scripts", script));
}
