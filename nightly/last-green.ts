/** The record of each part's last green run. A red night leaves it alone, so that a regression stays red until it is mended. */
import { existsSync } from "node:fs";
import { cp, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { readResult, type Run } from "../harness/api/index.js";
import { EnvironmentError, messageOf } from "../harness/basics/errors.js";

const folderOf = (out: string, part: string): string => join(out, "last-green", part);

export async function readLastGreen(out: string, part: string): Promise<Run | undefined> {
  return existsSync(folderOf(out, part)) ? readResult(folderOf(out, part)) : undefined;
}

export async function keepAsLastGreen(out: string, part: string, run: Run): Promise<void> {
  const [folder, copy] = [folderOf(out, part), folderOf(out, `${part}.new`)];
  try {
    await rm(copy, { recursive: true, force: true });
    await cp(run.folder, copy, { recursive: true });
    await rm(folder, { recursive: true, force: true });
    await rename(copy, folder);
  } catch (error) {
    throw new EnvironmentError(`Could not write ${folder}: ${messageOf(error)}`);
  }
}
