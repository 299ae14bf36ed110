import { existsSync } from "node:fs";
import { readFile, statfs } from "node:fs/promises";
import { freemem } from "node:os";
import { dirname } from "node:path";
import { findBuild } from "../cluster/host/cache.js";
import type { EngineChoice } from "./engine/choose.js";
import { nodeTreeBuild } from "./node-image/node-tree.js";

/** One thing that a cluster needs of this machine. */
export interface Check {
  name: string;
  /** `lacking` stops a cluster from being created. */
  status: "ok" | "low" | "lacking";
  found: string;
  /** How to get it, unless it is ok. */
  fix?: string;
}

const GIB = 2 ** 30;
const MEMORY_GIB = 4;
const CLUSTER_DISK_GIB = 6;
const BUILD_DISK_GIB = 3;

// kind advises these limits. Following a pod's log takes an instance, and all nodes share the host's.
const INOTIFY_LIMITS = { max_user_instances: 512, max_user_watches: 524_288 };

export async function checkResources(choice: EngineChoice, home: string, kubernetes: string): Promise<Check[]> {
  const { running, nodeImage } = choice;
  // Elsewhere than on Linux, the engine has a virtual machine with its own memory and disk.
  const sharesHost = process.platform === "linux";
  const memory = Math.min(sharesHost ? freemem() : Infinity, running?.memoryBytes || Infinity);
  const moreMemory = sharesHost ? "Close other programs." : "Give the engine's virtual machine more memory.";
  const checks = [atLeast("memory", memory, MEMORY_GIB, "available", moreMemory)];

  const buildGib = nodeImage === "packages" && !findBuild(home, nodeTreeBuild(kubernetes)) ? BUILD_DISK_GIB : 0;
  if (running && sharesHost) {
    const prune = `Free some, for example with \`${running.engine.kind} system prune\`.`;
    checks.push(await diskCheck(running.dataFolder, CLUSTER_DISK_GIB, prune));
  }
  // drainlab's own engine keeps the cluster in the home.
  const homeGib = buildGib + (running ? 1 : CLUSTER_DISK_GIB);
  return [...checks, await diskCheck(home, homeGib, "Free some, or set DRAINLAB_HOME to a larger disk.")];
}

function atLeast(name: string, bytes: number, neededGib: number, what: string, fix: string): Check {
  const found = `${(bytes / GIB).toFixed(1)} GiB ${what}; a cluster needs ${neededGib}`;
  return bytes >= neededGib * GIB ? { name, status: "ok", found } : { name, status: "lacking", found, fix };
}

async function diskCheck(folder: string, neededGib: number, fix: string): Promise<Check> {
  let existing = folder;
  while (!existsSync(existing)) existing = dirname(existing);
  const { bavail, bsize } = await statfs(existing);
  return atLeast("disk", bavail * bsize, neededGib, `free for ${folder}`, fix);
}

export async function checkInotify(): Promise<Check[]> {
  if (process.platform !== "linux") return [];
  return Promise.all(
    Object.entries(INOTIFY_LIMITS).map(async ([limit, advised]): Promise<Check> => {
      const value = Number(await readFile(`/proc/sys/fs/inotify/${limit}`, "utf8"));
      const check = { name: "inotify", found: `${limit} is ${value}; kind advises ${advised}` };
      if (value >= advised) return { ...check, status: "ok" };
      const fix = `If pods fail with "too many open files": sudo sysctl fs.inotify.${limit}=${advised}`;
      return { ...check, status: "low", fix };
    }),
  );
}
