import { createReadStream, existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { Recorded } from "./entries.js";
import type { RunFile } from "./run-file.js";

export async function readRun(recordFolder: string): Promise<RunFile> {
  return JSON.parse(await readFile(join(recordFolder, "run.json"), "utf8")) as RunFile;
}

export async function readRecorded(recordFolder: string, folder: string): Promise<Recorded> {
  const read = <Source extends keyof Recorded>(source: Source): Promise<Recorded[Source][number][]> =>
    readEntries(join(recordFolder, folder, `${source}.ndjson`));
  return {
    harness: await read("harness"),
    kubernetes: await read("kubernetes"),
    probe: await read("probe"),
    nginx: await read("nginx"),
    app: await read("app"),
    conntrack: await read("conntrack"),
  };
}

/** Reads up to the first line that is cut off. The analysis notices what is missing after it. */
async function readEntries<Entry>(file: string): Promise<Entry[]> {
  const entries: Entry[] = [];
  if (!existsSync(file)) return entries;
  const input = createReadStream(file);
  try {
    for await (const line of createInterface({ input })) entries.push(JSON.parse(line) as Entry);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
  } finally {
    input.destroy();
  }
  return entries;
}
