import { inspect } from "node:util";
import { CommanderError, type Command } from "commander";
import { EXIT, InputError, UserFacingError } from "../errors.js";
import { redactorFor } from "../secrets/redact.js";
import { plainText } from "../text/plain-text.js";
import { failOnLostOutput } from "./lost-output.js";
import { refuseDroppedValues } from "./repeated-options.js";

const redact = redactorFor([]);

function report(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.badInput;
  if (error instanceof UserFacingError) {
    // `Problems` has redacted its own, apart from their paths, which can read as `data.password: …`.
    console.error(plainText(error instanceof InputError ? error.message : redact(error.message)));
    return error.exitCode;
  }
  console.error("This is a bug in drainlab, and says nothing about the workload:", redact(inspect(error)));
  return EXIT.bug;
}

/** Carries out the command line, and turns any error into a message and an exit code. `program` has `exitOverride`. */
export async function runProgram(program: Command): Promise<void> {
  // Node's own exit code for a crash is 1, which here means lost requests.
  process.on("uncaughtException", (error) => process.exit(report(error)));
  failOnLostOutput();
  refuseDroppedValues(program);
  try {
    await program.parseAsync();
  } catch (error) {
    process.exitCode = report(error);
  }
}
