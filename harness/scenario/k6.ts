/** The files that the user gives for k6. */
import { open, readFile, stat } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { causeOf } from "../basics/errors.js";
import type { Problems } from "../input/problems.js";
import { readText } from "../input/read-text.js";

const MAX_FILES = 100;
const MAX_BYTES = 16 * 2 ** 20;
const LOCAL_FILE =
  /\b(?:from|import|require\(|open\()\s*["'](\.\.?\/[^"'\n]+)["']|\bopen\(\s*["']([^"'\n/:][^"'\n:]*)["']/g;
const ELF_MACHINES: Record<number, string> = { 0x3e: "amd64", 0xb7: "arm64" };

export interface K6Script {
  /** A key of `files`. */
  main: string;
  /** In base64, by their absolute paths. */
  files: Record<string, string>;
}

/** The architecture of a Linux program, as Go names it. Undefined for any other file. */
export function architectureOf(head: Buffer): string | undefined {
  if (head.length < 20 || head.toString("latin1", 0, 4) !== "\x7fELF") return undefined;
  return ELF_MACHINES[head.readUInt16LE(18)] ?? "another architecture";
}

export async function checkK6Binary(file: string, problems: Problems): Promise<void> {
  try {
    const handle = await open(file);
    const { buffer } = await handle.read({ buffer: Buffer.alloc(20) }).finally(() => handle.close());
    if (!architectureOf(buffer))
      problems.about("--k6-binary", `${file} is not a Linux program; build it with GOOS=linux xk6 build`);
  } catch (error) {
    problems.about("--k6-binary", `cannot read ${file}: ${causeOf(error)}`);
  }
}

/** Reads the script and the files that it imports or opens by a relative path. k6 reports any that are missing. */
export async function readK6Script(file: string, problems: Problems): Promise<K6Script | undefined> {
  const main = resolve(file);
  const files: Record<string, string> = {};
  const queue = new Set([main]);
  let bytes = 0;
  for (const path of queue) {
    const isCode = path === main || /\.[cm]?[jt]s$/.test(path);
    const read = await readText(path, MAX_BYTES);
    if ("failure" in read) {
      if (path !== main && !(await stat(path).catch(() => undefined))) continue;
      return void problems.about("--k6-script", `cannot read ${path === main ? file : path}: ${read.failure}`);
    }
    const content = isCode ? Buffer.from(read.text) : await readFile(path);
    bytes += content.length;
    if (bytes > MAX_BYTES || queue.size > MAX_FILES)
      return void problems.about("--k6-script", `it has more than the limit of ${MAX_FILES} files or 16 MiB`);
    files[path] = content.toString("base64");
    for (const [, imported, opened] of isCode ? read.text.matchAll(LOCAL_FILE) : [])
      queue.add(resolve(dirname(path), imported ?? opened ?? ""));
  }
  return { main, files };
}
