import { inspect } from "node:util";
import { EXIT, InputError, UserFacingError } from "../../basics/errors.js";
import { redactorFor } from "../../secrets/redact.js";
import { plainText } from "../../text/plain-text.js";

/** Why a command has no result, in words that are safe to print. */
export interface Failure {
  exitCode: number;
  message: string;
}

export function failureOf(error: unknown): Failure {
  const redact = redactorFor([]);
  if (!(error instanceof UserFacingError)) {
    const message = `This is a bug in drainlab, and says nothing about the workload: ${redact(inspect(error))}`;
    return { exitCode: EXIT.bug, message };
  }
  // `Problems` has redacted its own messages. A second pass would take a path such as `data.password:` for a secret.
  const message = error instanceof InputError ? error.message : redact(error.message);
  return { exitCode: error.exitCode, message: plainText(message) };
}
