import { execa, type Options } from "execa";
import { EnvironmentError } from "../../basics/errors.js";
import { waitFor } from "../../basics/wait.js";

export interface CommandOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
  timeoutMs?: number;
  signal?: AbortSignal;
  killSignal?: Options["killSignal"];
}

/** A program failed. The message has only the end of its output. */
export class CommandError extends EnvironmentError {
  constructor(
    message: string,
    readonly output: string,
  ) {
    super(message);
  }
}

const OUTPUT_LINES_SHOWN = 25;
const STRAGGLER_TIMEOUT_MS = 30_000;

function groupExists(leader: number | undefined): boolean {
  try {
    return leader !== undefined && process.kill(-leader, 0);
  } catch {
    return false;
  }
}

/** Runs a program to its end and returns its stdout. A failure keeps a line to paste and the end of the output. */
export async function runCommand(file: string, args: readonly string[], options: CommandOptions = {}): Promise<string> {
  const { signal, timeoutMs, input = "", ...rest } = options;
  signal?.throwIfAborted();
  const subprocess = execa(file, args, {
    ...rest,
    input,
    cancelSignal: signal,
    timeout: timeoutMs,
    all: true,
    reject: false,
    // A terminal sends Ctrl-C to its whole process group, which would also end the commands that clean up.
    detached: true,
  });
  const result = await subprocess;
  // Its children outlive it: kind's `docker run` could still create a node after the caller has looked for nodes.
  if (result.isCanceled || result.timedOut)
    await waitFor(() => !groupExists(subprocess.pid), { timeoutMs: STRAGGLER_TIMEOUT_MS });
  signal?.throwIfAborted();
  if (!result.failed) return result.stdout;
  const how = result.timedOut ? "timed out" : `failed (${result.code ?? result.signal ?? `exit ${result.exitCode}`})`;
  const output = result.all ?? "";
  const end = output.split("\n").filter(Boolean).slice(-OUTPUT_LINES_SHOWN);
  throw new CommandError([`This command ${how}: ${result.escapedCommand}`, ...end].join("\n  "), output);
}

/** Like `runCommand`, but returns `undefined` if the program is missing or fails. */
export async function askCommand(
  file: string,
  args: readonly string[],
  options: CommandOptions = {},
): Promise<string | undefined> {
  try {
    return await runCommand(file, args, { timeoutMs: 20_000, ...options });
  } catch (error) {
    if (error instanceof EnvironmentError) return undefined;
    throw error;
  }
}
