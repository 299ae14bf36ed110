import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";

/** A build is identified by its kind and by everything that shapes its content. */
export interface BuildKey {
  kind: string;
  inputs: unknown;
}

// Written last. Conda environments name their own path, so a build cannot be made elsewhere and then renamed.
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
 * Older builds of the same kind, and builds that were cut off, go first: the disk never holds two.
 */
export async function cachedBuild(
  home: string,
  key: BuildKey,
  build: (folder: string) => Promise<void>,
): Promise<string> {
  const found = findBuild(home, key);
  await prune(home, (folder, kind) => !existsSync(join(folder, MARKER)) || (kind === key.kind && folder !== found));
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

async function prune(home: string, isUnneeded: (folder: string, kind: string) => boolean): Promise<void> {
  const builds = join(home, "builds");
  await mkdir(builds, { recursive: true });
  for (const name of await readdir(builds)) {
    const folder = join(builds, name);
    if (!isUnneeded(folder, name.slice(0, -HASH_LENGTH - 1))) continue;
    // The marker goes first, so that a removal that is cut off leaves nothing that looks finished.
    await rm(join(folder, MARKER), { force: true });
    await rm(folder, { recursive: true, force: true });
  }
}
