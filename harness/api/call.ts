import { execa } from "execa";
import { EnvironmentError, EXIT, InputError } from "../basics/errors.js";
import { packageFile } from "../basics/package-files.js";
import type { Failure } from "../commands/process/failure.js";
import type { RunOrPlan } from "../commands/trials/deploy.js";
import type { CallOptions } from "./options.js";
import type { Message, Request } from "./worker.js";

export const DRAINLAB = packageFile("bin/drainlab.js");

/**
 * Runs a command in a process of its own. A test's process can be busy, which would put wrong times in the record. It
 * is also killed at a timeout or at Ctrl-C, which would leave the cluster in the middle of a trial.
 * `input` is its stdin, and `relabel` rewrites an error message that points into that.
 */
export async function call(
  request: Request,
  { signal, onProgress }: CallOptions,
  input = "",
  relabel: (message: string) => string = String,
): Promise<RunOrPlan | undefined> {
  signal?.throwIfAborted();
  const child = execa(process.execPath, [packageFile("dist/harness/api/worker.js")], {
    input,
    ipcInput: request,
    serialization: "json",
    reject: false,
    cancelSignal: signal,
    forceKillAfterDelay: false,
  });
  child.on("message", (message: Message) => {
    if (message.type === "progress") for (const line of message.text.split("\n")) onProgress?.(line);
  });
  const { ipcOutput, stderr, shortMessage = "" } = await child;
  signal?.throwIfAborted();
  const ending = (ipcOutput as Message[]).findLast(({ type }) => type !== "progress");
  if (ending?.type === "done") return ending.run;
  if (ending?.type === "failed") throw errorOf({ ...ending.failure, message: relabel(ending.failure.message) });
  // The process was killed, or Node itself gave up.
  throw new Error(stderr || shortMessage.split(":")[0]);
}

export function errorOf({ exitCode, message }: Failure): Error {
  if (exitCode === EXIT.badInput) return new InputError(message.split("\n"));
  return exitCode === EXIT.environment ? new EnvironmentError(message) : new Error(message);
}
