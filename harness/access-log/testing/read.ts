import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { lineReader } from "../read-line.js";
import { readAccessLogs } from "../read.js";
import type { LoggedRequest } from "../request.js";

/** The request of a line, or why it has none. */
export function readOne(line: string, logFormat?: string) {
  const reading = lineReader(logFormat)(line);
  return "request" in reading ? reading.request : reading;
}

/** The endings of a line's tries, or why it had none, or why it was not read. */
export function outcomeOf(line: string, logFormat?: string): string {
  const read = readOne(line, logFormat);
  return "reason" in read ? read.reason : (read.unrouted ?? read.attempts.map(({ ending }) => ending).join(", "));
}

export function folderWith(files: Record<string, string | Buffer>): string {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-logs-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export async function readAll(sources: string[], logFormat?: string) {
  const requests: LoggedRequest[] = [];
  return { summary: await readAccessLogs(sources, { logFormat }, (request) => requests.push(request)), requests };
}

export const readSaved = (content: string | Buffer, logFormat?: string) =>
  readAll([join(folderWith({ "access.log": content }), "access.log")], logFormat);
