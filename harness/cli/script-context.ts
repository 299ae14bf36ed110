import type { Context } from "../cluster/host/context.js";
import { interruptibly as withProgress } from "../commands/process/interruptibly.js";
import { createProgress } from "./progress-display.js";

/** For the project's own scripts, such as the nightly run. Their progress goes to stderr. */
export const interruptibly = <T>(work: (context: Context) => Promise<T>): Promise<T> =>
  withProgress(createProgress(process.stderr, { verbose: true }), work);
