import { setMaxListeners } from "node:events";
import { UserFacingError } from "../../basics/errors.js";
import { Interruption } from "../../basics/interruption.js";
import { sleep } from "../../basics/wait.js";
import { drainlabHome, type Context } from "../../cluster/host/context.js";
import type { Progress } from "../../run/progress.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
// Ctrl-C also ends a credential plugin, whose failure can arrive before drainlab's own signal does.
const OWN_SIGNAL_MS = 50;
const LINGER_MS = 1000;

// The whole process shares it, so that a command that was interrupted while it planned does not go on to run.
const interrupted = new AbortController();
setMaxListeners(0, interrupted.signal);

/** Runs work that changes something. A signal asks the work to clean up, instead of ending the process. */
export async function interruptibly<T>(progress: Progress, work: (context: Context) => Promise<T>): Promise<T> {
  const { signal } = interrupted;
  signal.throwIfAborted();
  const note = (line: string): void => progress.note(line);
  // Later signals change nothing: under npm, one Ctrl-C arrives twice.
  const onSignal = (name: NodeJS.Signals): void => {
    if (signal.aborted) return;
    note(`${name}: cleaning up`);
    interrupted.abort(new Interruption(name));
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work({ home: drainlabHome(), signal, note });
  } catch (error) {
    const { userFacingErrorOf } = await import("../../kube/failure.js");
    await sleep(OWN_SIGNAL_MS);
    const reason = userFacingErrorOf(error, signal);
    if (!signal.aborted || !(reason instanceof UserFacingError)) throw reason;
    // The error may name what could not be cleaned up. A call that the interruption itself cut off has no such error.
    if (error instanceof UserFacingError && error !== signal.reason) note(error.message);
    // An abandoned call would otherwise keep the process alive until the call timed out.
    setTimeout(() => process.exit(), LINGER_MS).unref();
    throw signal.reason;
  } finally {
    progress.showTrials([]);
    if (!signal.aborted) for (const name of SIGNALS) process.off(name, onSignal);
  }
}
