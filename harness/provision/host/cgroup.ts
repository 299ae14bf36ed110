import { existsSync } from "node:fs";
import { mkdir, readdir, rmdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EnvironmentError } from "../../basics/errors.js";
import { waitFor } from "../../basics/wait.js";

const ROOT = "/sys/fs/cgroup";

const CAPS = [
  { hierarchy: "memory", file: "memory.limit_in_bytes", value: 8 * 2 ** 30 },
  { hierarchy: "pids", file: "pids.max", value: 8192 },
];

export function hasCgroupV1(): boolean {
  return CAPS.every(({ hierarchy }) => existsSync(join(ROOT, hierarchy, "tasks")));
}

/** The hierarchies in which Docker gives each container a cgroup. In any other, a container stays in the engine's. */
const SET_BY_DOCKER =
  /^(blkio|cpu(acct|set)?|devices|freezer|hugetlb|memory|net_(cls|prio)|perf_event|pids|rdma|systemd|unified)(,|$)/;

/**
 * The nodes lie outside the caller's cgroup, so without this parent nothing would limit them. It returns the folders
 * that the engine itself must join, such as that under `misc`. The kubelets' cgroups there would otherwise be the host's.
 */
export async function createCappedCgroup(name: string, root = ROOT): Promise<string[]> {
  for (const { hierarchy, file, value } of CAPS) {
    await mkdir(join(root, hierarchy, name), { recursive: true });
    await writeFile(join(root, hierarchy, name, file), String(value));
  }
  const others = (await readdir(root)).filter((it) => !SET_BY_DOCKER.test(it) && existsSync(join(root, it, "tasks")));
  const folders = others.map((hierarchy) => join(root, hierarchy, name));
  for (const folder of folders) await mkdir(folder, { recursive: true });
  return folders;
}

/** Only cgroups outlive the engine's namespaces. A cgroup can be removed only once its last process is gone. */
export async function removeCgroup(name: string): Promise<void> {
  const folders = (await readdir(ROOT)).map((hierarchy) => join(ROOT, hierarchy, name));
  async function tryToRemove(): Promise<boolean> {
    await Promise.allSettled(folders.map(removeTree));
    return !folders.some((folder) => existsSync(folder));
  }
  if (await waitFor(tryToRemove, { timeoutMs: 60_000, intervalMs: 200 })) return;
  throw new EnvironmentError(`Processes are still running in ${ROOT}/*/${name}. Try \`drainlab cluster down\` again.`);
}

async function removeTree(folder: string): Promise<void> {
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await removeTree(join(folder, entry.name));
  }
  await rmdir(folder);
}
