import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { findRunningEngine } from "../provision/engine/running.js";
import { unmetRequirements } from "../provision/host/requirements.js";
import { clusterIsUp } from "./drainlab.js";

/** Whether tests of drainlab's own engine must be skipped here. It says why. */
export async function cannotStartOwnEngine() {
  if (inject("noCluster")) return true;
  const reasons = await unmetRequirements();
  const found = await findRunningEngine();
  if ("engine" in found || found.isInstalled) reasons.push("another engine is installed");
  if (await clusterIsUp()) {
    const reason = "a cluster is up, and a machine takes one at a time: run `drainlab cluster down`";
    if (reasons.length === 0 && process.env.CI === "true") throw new Error(reason);
    reasons.push(reason);
  }
  if (reasons.length > 0) console.warn(`SKIPPING the tests of drainlab's own engine: ${reasons.join("; ")}`);
  return reasons.length > 0;
}

function read(file: string) {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return undefined;
  }
}

const entriesUnder = (folder: string) => readdirSync(folder, { recursive: true, withFileTypes: true });

export function processes() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .map((pid) => ({ pid: Number(pid), command: (read(`/proc/${pid}/cmdline`) ?? "").split("\0") }));
}

/** All that a cluster could leave changed on this machine. */
export function hostState() {
  // Those that cannot be written are counters, and so is the last process id.
  const sysctls = entriesUnder("/proc/sys")
    .map(({ parentPath, name }) => join(parentPath, name))
    .filter((file) => statSync(file).isFile() && statSync(file).mode & 0o200 && !file.endsWith("ns_last_pid"));
  return {
    sysctls: Object.fromEntries(sysctls.map((file) => [file, read(file)])),
    mounts: read("/proc/self/mountinfo"),
    networkDevices: readdirSync("/sys/class/net"),
    cgroups: readdirSync("/sys/fs/cgroup").flatMap((hierarchy) =>
      readdirSync(join("/sys/fs/cgroup", hierarchy)).filter((name) => /drainlab|kube|docker/.test(name)),
    ),
    processes: processes().filter(({ command }) =>
      /dockerd|containerd|kube|etcd|tini|relay\.js/.test(`${command[0]} ${command[1]}`),
    ),
  };
}
