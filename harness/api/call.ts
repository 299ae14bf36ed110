import { createInterface } from "node:readline";
import { execa } from "execa";
import { EnvironmentError, EXIT, InputError } from "../errors.js";
import { packageFile } from "../package-files.js";
import { flagsOf, type CallOptions } from "./options.js";

const PROGRESS = /^\[\d+s\] /;

export const DRAINLAB = packageFile("bin/drainlab.js");

export interface Ended {
  /** Undefined if it was killed. */
  exitCode: number | undefined;
  stdout: string;
  /** What it said on stderr, less its progress. */
  complaint: string;
}

/**
 * Runs a command of drainlab in a process of its own. A test's worker can be busy, which would put wrong times in the
 * record, and is killed at a timeout or at Ctrl-C, which would leave the cluster as it was mid-trial.
 */
export async function call(
  command: string[],
  { flags = [], signal, onProgress, ...options }: CallOptions,
  { operands = [], input = "" }: { operands?: string[]; input?: string } = {},
): Promise<Ended> {
  signal?.throwIfAborted();
  const child = execa(process.execPath, [DRAINLAB, ...command, ...flagsOf(options), ...flags, "--", ...operands], {
    ...{ input, reject: false },
    ...{ cancelSignal: signal, forceKillAfterDelay: false },
  });
  if (onProgress) createInterface({ input: child.stderr }).on("line", onProgress);
  const { exitCode, stdout, stderr, shortMessage = "" } = await child;
  signal?.throwIfAborted();
  const said = stderr.split("\n").filter((line) => !PROGRESS.test(line));
  return { exitCode, stdout, complaint: said.join("\n").trim() || shortMessage.split(":")[0] || "" };
}

/** The error that a command's exit code stands for. */
export function errorOf(exitCode: number | undefined, message: string): Error {
  if (exitCode === EXIT.badInput) return new InputError(message.split("\n"));
  return exitCode === EXIT.environment ? new EnvironmentError(message) : new Error(message);
}
