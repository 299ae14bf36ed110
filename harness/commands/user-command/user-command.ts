import { spawn } from "node:child_process";
import { closeSync } from "node:fs";
import { constants } from "node:os";
import { Interruption } from "../../basics/interruption.js";
import { waitFor } from "../../basics/wait.js";
import type { Context } from "../../cluster/host/context.js";
import type { UserCommand } from "../../plan/inputs.js";
import { openCommandOutput } from "./output.js";

// What a shell gives for a command that it cannot run.
const NOT_RUN = 127;
const STOP_SECONDS = 10;
// What the command has left in the background, such as a port-forward, can hold its output open for ever.
const LAST_OUTPUT_MS = 1000;

interface RunningCommand extends UserCommand {
  /** Resolves when the command has ended, or an interruption has left it running. It says what it waits for. */
  finish(): Promise<void>;
}

interface Started {
  exitCode: Promise<number>;
  isRunning(): boolean;
  finished: Promise<void>;
}

function start([file = "", ...args]: string[], env: Record<string, string>, { signal, note }: Context): Started {
  // Results go to stdout, so its own output goes with the progress. None of it is recorded.
  const output = openCommandOutput((line) => note(`| ${line}`));
  // It gets its own session, so that killing drainlab spares it, and one signal reaches all that it has started.
  const child = spawn(file, args, {
    env: { ...process.env, ...env },
    stdio: ["inherit", output.descriptor, output.descriptor],
    detached: true,
  });
  child.unref();
  closeSync(output.descriptor);
  note(`Running ${file}. Should drainlab be killed, it goes on, with its output in ${output.file}`);

  let [hasExited, isOutputClosed] = [false, false];
  void output.ended.then(() => (isOutputClosed = true));
  const exitCode = new Promise<number>((resolve) => {
    child.on("exit", (code, name) => resolve(name ? 128 + constants.signals[name] : (code ?? NOT_RUN)));
    child.on("error", (error) => (note(`Cannot run ${file}: ${error.message}`), resolve(NOT_RUN)));
  }).finally(() => (hasExited = true));

  /** Returns whether it has ended, with all that it started. */
  async function stop(group: number): Promise<boolean> {
    // A closed terminal or a dropped SSH session does not mean that the user wants to stop the upgrade.
    if (signal.reason instanceof Interruption && signal.reason.signal === "SIGHUP") return false;
    note(`Sending SIGTERM to ${file} and all that it started, and waiting up to ${STOP_SECONDS} s`);
    try {
      process.kill(-group, "SIGTERM");
    } catch {
      // It has just ended, or runs as another user.
    }
    return (await waitFor(() => hasExited && isOutputClosed, { timeoutMs: STOP_SECONDS * 1000 })) ?? false;
  }

  async function waitForEnd(): Promise<void> {
    await waitFor(() => hasExited || signal.aborted, { timeoutMs: Infinity });
    let isOver = true;
    if (hasExited || child.pid === undefined) await waitFor(() => isOutputClosed, { timeoutMs: LAST_OUTPUT_MS });
    else isOver = await stop(child.pid);
    output.close({ keepFile: !isOver });
    if (!isOver)
      note(`${file} is left running, with its output in ${output.file}. To end it: kill -KILL -${child.pid}`);
  }

  return { exitCode, isRunning: () => !hasExited, finished: waitForEnd() };
}

/** Only an interruption ends it early. A lost probe or a killed drainlab must not leave an upgrade half done. */
export function userCommand(words: string[], env: Record<string, string>, context: Context): RunningCommand {
  const { signal, note } = context;
  let started: Started | undefined;
  return {
    start: () => (started = start(words, env, context)).exitCode,
    async finish() {
      if (!started) return note("The command was not run.");
      if (started.isRunning() && !signal.aborted)
        note(`Nothing is watched any more, but ${words[0]} is still running. Waiting for it: Ctrl-C stops it.`);
      await started.finished;
    },
  };
}
