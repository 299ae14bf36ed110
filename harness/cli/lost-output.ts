import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import type { Writable } from "node:stream";
import { EXIT } from "../errors.js";

// These are answers, which a caller would go on to read. Any other code already says that there is none.
const VERDICTS: number[] = [EXIT.expected, EXIT.unexpected, EXIT.inconclusive];

/** As with `| head`, or a terminal that was closed. */
function readerHasGone({ code }: NodeJS.ErrnoException, isTerminal: boolean): boolean {
  return code === "EPIPE" || code === "ECONNRESET" || (code === "EIO" && isTerminal);
}

/** Node's stream for a file drops, with no error, whatever a disk that fills up did not take of one write. */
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

/** Makes the process exit 4 if stdout or stderr refused a write. Only at its end, since a run must still clean up. */
export function failOnLostOutput(): void {
  // A write past `ulimit -f` is to fail. With no listener of ours, the libraries' exit hooks would let its signal kill us.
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
