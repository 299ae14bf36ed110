import { constants } from "node:os";
import { UserFacingError } from "./errors.js";

/** The reason that a command's signal aborts with. */
export class Interruption extends UserFacingError {
  readonly exitCode: number;

  constructor(readonly signal: NodeJS.Signals) {
    super(`Interrupted by ${signal}.`);
    this.exitCode = 128 + constants.signals[signal];
  }
}
