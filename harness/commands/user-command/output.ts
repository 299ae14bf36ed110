import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdtempSync, openSync, readSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { execaSync } from "execa";
import { EnvironmentError, messageOf } from "../../basics/errors.js";

const READ_EVERY_MS = 100;
const CHUNK_BYTES = 65_536;
// On a full disk the second `cat` discards the output, so that the command is not broken off.
const COPY = "cat || cat >/dev/null";

/** Where a command's output goes. It does not pass through this process, so the command can outlive drainlab. */
export interface CommandOutput {
  /** Only its owner can read it. */
  file: string;
  /** The command writes to it. The caller closes it once the command has started. */
  descriptor: number;
  /** Resolves when no process is left that could write. */
  ended: Promise<unknown>;
  /** Passes on the lines that have come by now, and no later ones. */
  close(options: { keepFile: boolean }): void;
}

/** A real pipe, because `>/dev/stderr` cannot open Node's pipes, which are sockets, and would empty a plain file. */
function openPipe(path: string): [reading: number, writing: number] {
  execaSync("mkfifo", [path]);
  // Opening either end waits for the other.
  const both = openSync(path, "r+");
  const ends: [number, number] = [openSync(path, "r"), openSync(path, "w")];
  closeSync(both);
  rmSync(path);
  return ends;
}

function open(onLine: (line: string) => void): CommandOutput {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-command-"));
  const file = join(folder, "output.log");
  const [reading, descriptor] = openPipe(join(folder, "pipe"));
  const log = openSync(file, "a+", 0o600);
  const copier = spawn("/bin/sh", ["-c", COPY], { stdio: [reading, log, "ignore"], detached: true });
  copier.unref();
  closeSync(reading);

  const input = new PassThrough();
  createInterface({ input, crlfDelay: Infinity }).on("line", onLine);
  let position = 0;
  function readNew(): void {
    for (;;) {
      const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
      const length = readSync(log, chunk, 0, CHUNK_BYTES, position);
      if (length === 0) return;
      position += length;
      input.write(chunk.subarray(0, length));
    }
  }
  const timer = setInterval(readNew, READ_EVERY_MS);

  return {
    file,
    descriptor,
    ended: once(copier, "exit").catch(() => undefined),
    close({ keepFile }) {
      clearInterval(timer);
      readNew();
      input.end();
      closeSync(log);
      if (!keepFile) rmSync(folder, { recursive: true, force: true });
    },
  };
}

/** @throws EnvironmentError */
export function openCommandOutput(onLine: (line: string) => void): CommandOutput {
  try {
    return open(onLine);
  } catch (error) {
    throw new EnvironmentError(
      `Cannot keep the command's output in ${tmpdir()}: ${messageOf(error)}. Name another folder in TMPDIR.`,
    );
  }
}
