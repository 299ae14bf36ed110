import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { EXIT } from "../basics/errors.js";

// After one of these codes a caller goes on to read the result. Any other code already says that there is none.
const VERDICTS: number[] = [EXIT.expected, EXIT.unexpected, EXIT.inconclusive];

/** As with `| head`, or a terminal that was closed. */
function readerHasGone({ code }: NodeJS.ErrnoException, isTerminal: boolean): boolean {
  return code === "EPIPE" || code === "ECONNRESET" || (code === "EIO" && isTerminal);
}

/** When the disk fills up during a write, Node's stream for a file drops the rest of that write with no error. */
function writeWhole(stream: Writable, fd: number): void {
  stream._write = (chunk: Buffer, _encoding, done) => {
    try {
      writeFileSync(fd, chunk);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
}

/** If stdout or stderr refuses a write, the process exits with 4. It first runs to its end, so that it cleans up. */
export function failOnLostOutput(): void {
  // A write past `ulimit -f` must fail. Without this listener, libraries' exit hooks let its signal kill the process.
  process.on("SIGXFSZ", () => undefined);
  const lost = new Map<string, string>();
  for (const name of ["stdout", "stderr"] as const) {
    const stream = process[name];
    const { fd, isTTY } = stream;
    if (!((stream as Writable) instanceof Socket)) writeWhole(stream, fd);
    stream.on("error", (error: Error) => {
      if (!readerHasGone(error, isTTY) && !lost.has(name)) lost.set(name, error.message);
    });
  }
  process.on("exit", (code) => {
    for (const [name, cause] of lost)
      console.error(`Could not write to ${name}, so the output is incomplete: ${cause}`);
    if (lost.size > 0 && VERDICTS.includes(code)) process.exitCode = EXIT.environment;
  });
}
