import { createReadStream } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { causeOf } from "../basics/errors.js";
import { LIMITS } from "./limits.js";

export const STDIN = "-";

export function labelOf(file: string): string {
  return file === STDIN ? "<stdin>" : file;
}

/** The file that `reference` means when it is written in `file`. */
export function besideFile(file: string, reference: string): string {
  const path = isAbsolute(reference) ? reference : join(dirname(file), reference);
  return path === STDIN ? `./${path}` : path;
}

export async function readText(
  file: string,
  maxBytes: number = LIMITS.fileBytes,
): Promise<{ text: string } | { failure: string }> {
  const read = await readBytes(file, maxBytes);
  return "bytes" in read ? { text: legacyHookDecode(read.bytes) } : read;
}

export async function readBytes(file: string, maxBytes: number): Promise<{ bytes: Buffer } | { failure: string }> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    // Pipes and devices have no size to ask for, and some never end.
    for await (const chunk of (file === STDIN ? process.stdin : createReadStream(file)) as AsyncIterable<Buffer>) {
      size += chunk.length;
      if (size > maxBytes) return { failure: `it is larger than the limit of ${maxBytes / 2 ** 20} MiB` };
      chunks.push(chunk);
    }
  } catch (error) {
    return { failure: causeOf(error) };
  }
  return { bytes: Buffer.concat(chunks) };
}
