import { failureOf, type Failure } from "../process/failure.js";
import { progressLines } from "../process/progress-lines.js";

/** Events that nobody listens to. */
export const quiet = progressLines(() => undefined);

/** The exit code and the message that the command line would give for this call, which must fail. */
export function failure(call: Promise<unknown>): Promise<Failure> {
  return call.then(() => Promise.reject(new Error("The command did not fail.")), failureOf);
}
