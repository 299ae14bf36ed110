import { appendFileSync, closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import type { ProbeEntry } from "../../record/entries.js";
import type { Commands, ProbeLine } from "../messages.js";

const FLUSH_EVERY_MS = 200;
const CHUNK_BYTES = 256 * 1024;

/** The harness pulls the probe's entries and nginx's from files, since a pod's own log would be rotated. */
export interface Logs {
  append(subject: string, repeat: number, entry: ProbeEntry & { atMs?: number }): void;
  read: Commands["read"];
}

function appendingTo(take: (line: string) => void): Logs["append"] {
  const counts = new Map<string, number>();
  return (subject, repeat, entry) => {
    const seq = (counts.get(subject) ?? 0) + 1;
    counts.set(subject, seq);
    take(`${JSON.stringify([subject, seq, repeat, entry.atMs ?? Date.now(), entry] satisfies ProbeLine)}\n`);
  };
}

/** The logs of a probe in the harness's own process. Lines are dropped once they have been read. */
export function logsInMemory(): Logs {
  const lines: string[] = [];
  return {
    append: appendingTo((line) => lines.push(line)),
    read: (log) => ({ text: log === "probe" ? lines.splice(0).join("") : "", offset: 0, more: false }),
  };
}

export function openLogs(folder: string): Logs {
  const chunk = Buffer.alloc(CHUNK_BYTES);
  let unwritten = "";

  function flush(): void {
    appendFileSync(join(folder, "probe.ndjson"), unwritten);
    unwritten = "";
  }
  setInterval(flush, FLUSH_EVERY_MS).unref();

  return {
    append: appendingTo((line) => (unwritten += line)),
    read(log, offset) {
      flush();
      const file = openSync(join(folder, `${log}.ndjson`), "r");
      const length = readSync(file, chunk, 0, CHUNK_BYTES, offset);
      closeSync(file);
      const whole = chunk.subarray(0, length).lastIndexOf("\n") + 1;
      return { text: chunk.toString("utf8", 0, whole), offset: offset + whole, more: length === CHUNK_BYTES };
    },
  };
}
