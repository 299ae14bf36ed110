import { constants, openSync, closeSync, readFileSync, statSync, writeSync } from "node:fs";
import { createInterface } from "node:readline";
import { isatty, ReadStream } from "node:tty";
import { EnvironmentError } from "../../basics/errors.js";
import { THROWAWAY_WARNING } from "../host/requirements.js";

/** Set to `yes`, this variable answers the question, also for the commands that this one starts. */
export const AGREED_VARIABLE = "DRAINLAB_OWN_ENGINE";

// Some CI systems give a job a terminal with nobody at it.
const ANSWER_TIMEOUT_MS = 120_000;

const QUESTION = [
  "This machine has no Docker or Podman engine. drainlab can install packages with apt, and start an engine of its own.",
  THROWAWAY_WARNING,
  "Start drainlab's own engine? [y/N] ",
].join("\n");

export function agreeToOwnEngine(): void {
  process.env[AGREED_VARIABLE] = "yes";
}

function openIfTerminal(path: string): number | undefined {
  try {
    if (!statSync(path).isCharacterDevice()) return undefined;
    const fd = openSync(path, constants.O_RDWR | constants.O_NOCTTY);
    if (isatty(fd)) return fd;
    closeSync(fd);
  } catch {
    // That process has ended, or is another user's.
  }
  return undefined;
}

/**
 * Opens the terminal of this command or, where our own streams are pipes as under the API, of its process group.
 * `/dev/tty` would be there even for a job whose streams are all redirected. Like the own engine, this needs Linux.
 */
function openTerminal(): number | undefined {
  const [, , leader] = readFileSync("/proc/self/stat", "utf8").split(") ").at(-1)?.split(" ") ?? [];
  for (const path of ["self", leader].flatMap((pid) => [0, 2, 1].map((fd) => `/proc/${pid}/fd/${fd}`))) {
    const fd = openIfTerminal(path);
    if (fd !== undefined) return fd;
  }
  return undefined;
}

/** At a terminal, asks whether drainlab's own engine may be started. With no terminal, it may start unasked. */
export async function askForOwnEngine(signal?: AbortSignal): Promise<void> {
  if (process.env[AGREED_VARIABLE] === "yes") return;
  signal?.throwIfAborted();
  const terminal = openTerminal();
  if (terminal === undefined) return;

  writeSync(terminal, QUESTION);
  const input = new ReadStream(terminal);
  const lines = createInterface({ input, terminal: false, signal });
  const timer = setTimeout(() => lines.close(), ANSWER_TIMEOUT_MS);
  const answer = await new Promise<string>((resolve) => {
    lines.once("line", resolve);
    for (const event of ["close", "error"]) lines.once(event, () => resolve(""));
  });
  clearTimeout(timer);
  lines.close();
  input.destroy();
  signal?.throwIfAborted();
  if (/^y(es)?$/i.test(answer.trim())) return agreeToOwnEngine();
  throw new EnvironmentError(
    `drainlab's own engine was not started. Install Docker or Podman, or agree beforehand with --yes or ${AGREED_VARIABLE}=yes.`,
  );
}
