import { constants } from "node:os";
import { createInterface } from "node:readline";
import { execa } from "execa";
import type { Context } from "../cluster/context.js";
import type { UserCommand } from "../scenario/inputs.js";

// What a shell gives for a command that it cannot run.
const NOT_RUN = 127;

export interface RunningCommand extends UserCommand {
  /** Undefined if it was never started. */
  ended(): Promise<number> | undefined;
}

/** Only an interruption ends it early: a lost probe is no reason to leave the user's upgrade half done. */
export function userCommand(
  [file = "", ...args]: string[],
  env: Record<string, string>,
  { signal, note }: Context,
): RunningCommand {
  let ended: Promise<number> | undefined;
  async function run(): Promise<number> {
    note(`Running ${file}`);
    const child = execa(file, args, {
      env,
      stdin: "inherit",
      buffer: false,
      reject: false,
      cancelSignal: signal,
      forceKillAfterDelay: false,
    });
    // Results go to stdout, so its own output goes with the progress. None of it is recorded.
    for (const input of [child.stdout, child.stderr])
      createInterface({ input }).on("line", (line) => note(`| ${line}`));
    const result = await child;
    return result.signal ? 128 + constants.signals[result.signal] : (result.exitCode ?? NOT_RUN);
  }
  return { start: () => (ended = run()), ended: () => ended };
}
