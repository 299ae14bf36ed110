/** The files that `--access-log` names. */
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { causeOf } from "../basics/errors.js";
import { Problems } from "../input/problems.js";
import { STDIN } from "../input/read-text.js";

export interface LogFile {
  path: string;
  /** False if it was only found in a folder, which may hold other things too. */
  isNamed: boolean;
}

export async function findLogFiles(sources: string[]): Promise<LogFile[]> {
  const problems = new Problems();
  const files = new Map<string, LogFile>();
  const folders = new Set<string>();

  function add(identity: string, path: string, isNamed: boolean): void {
    if (isNamed || !files.has(identity)) files.set(identity, { path, isNamed });
  }

  async function visit(path: string, isNamed: boolean): Promise<void> {
    try {
      const stats = await stat(path);
      // The pipe of a shell's <(…) has no real path.
      const identity = await realpath(path).catch(() => path);
      if (!stats.isDirectory()) {
        if (isNamed || stats.isFile()) add(identity, path, isNamed);
      } else if (!folders.has(identity)) {
        folders.add(identity);
        const names = (await readdir(path)).filter((name) => !name.startsWith("."));
        for (const name of names.sort()) await visit(join(path, name), false);
      }
    } catch (error) {
      problems.about(path, causeOf(error));
    }
  }

  for (const source of sources) {
    if (source === STDIN) add(STDIN, STDIN, true);
    else await visit(source, true);
  }
  if (files.size === 0) {
    problems.throwIfAny();
    for (const source of sources) problems.about(source, "the folder has no files");
  }
  problems.throwIfAny();
  return [...files.values()];
}
