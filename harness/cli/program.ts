import { CommanderError, type Command } from "commander";
import { EXIT } from "../basics/errors.js";
import { failureOf } from "../commands/process/failure.js";
import { failOnLostOutput } from "./lost-output.js";

/** For `addHelpText`. */
export const examples = (...lines: string[]): string =>
  [lines.length > 1 ? "\nExamples:" : "\nExample:", ...lines].join("\n  ");

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.badInput;
  const { message, exitCode } = failureOf(error);
  console.error(message);
  return exitCode;
}

/** Runs the command line, and turns any error into a message and an exit code. `program` needs `exitOverride`. */
export async function runProgram(program: Command): Promise<void> {
  // Node's own exit code for a crash is 1, which here means lost requests.
  process.on("uncaughtException", (error) => process.exit(report(error)));
  failOnLostOutput();
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
}
