import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** A build is identified by its kind and by everything that shapes its content. */
export interface BuildKey {
  kind: string;
  inputs: unknown;
}

// This file marks a finished build. A build cannot be renamed into place: conda environments contain their own path.
const MARKER = ".complete";
const HASH_LENGTH = 12;

export function hashOf(inputs: unknown): string {
  return createHash("sha256").update(JSON.stringify(inputs)).digest("hex").slice(0, HASH_LENGTH);
}

function folderOf(home: string, key: BuildKey): string {
  return join(home, "builds", `${key.kind}-${hashOf(key.inputs)}`);
}

/** The folder of a finished build, if there is one. */
export function findBuild(home: string, key: BuildKey): string | undefined {
  const folder = folderOf(home, key);
  return existsSync(join(folder, MARKER)) ? folder : undefined;
}

/**
 * Returns the folder of a build, making it first if need be. The caller holds the cluster lock.
 * It first removes older builds of the same kind and unfinished builds, so that the disk never holds two.
 */
export async function cachedBuild(
  home: string,
  key: BuildKey,
  build: (folder: string) => Promise<void>,
): Promise<string> {
  const found = findBuild(home, key);
  await prune(home, key.kind, found);
  if (found) return found;

  const folder = folderOf(home, key);
  await mkdir(folder);
  try {
    await build(folder);
    await writeFile(join(folder, MARKER), JSON.stringify(key.inputs));
  } catch (error) {
    await rm(folder, { recursive: true, force: true });
    throw error;
  }
  return folder;
}

/** Gives `work` a new folder whose path begins with `prefix`, and removes it afterwards. */
export async function withScratchFolder<T>(prefix: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(prefix);
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function prune(home: string, kind: string, current: string | undefined): Promise<void> {
  const builds = join(home, "builds");
  await mkdir(builds, { recursive: true });
  for (const name of await readdir(builds)) {
    const folder = join(builds, name);
    const isOlder = name.slice(0, -HASH_LENGTH - 1) === kind && folder !== current;
    if (existsSync(join(folder, MARKER)) && !isOlder) continue;
    // The marker is removed first, so that an interrupted removal leaves nothing that looks finished.
    await rm(join(folder, MARKER), { force: true });
    await rm(folder, { recursive: true, force: true });
  }
}
