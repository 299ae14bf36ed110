import { setMaxListeners } from "node:events";
import { drainlabHome, type Context } from "../cluster/context.js";
import { UserFacingError } from "../errors.js";
import { Interruption } from "../interruption.js";
import type { Progress } from "../run/progress.js";
import { sleep } from "../wait.js";
import { createProgress } from "./progress-display.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
// Ctrl-C also ends a credential plugin, and we can hear of that before our own signal.
const OWN_SIGNAL_MS = 50;
const LINGER_MS = 1000;

// One for the process: a command that was interrupted while it planned must not go on to run.
const interrupted = new AbortController();
setMaxListeners(0, interrupted.signal);

/** Runs a command that changes something: it shows progress, and a signal asks it to clean up instead of ending it. */
export async function interruptibly<T>(work: (context: Context, progress: Progress) => Promise<T>): Promise<T> {
  const { signal } = interrupted;
  signal.throwIfAborted();
  const progress = createProgress(process.stderr);
  const note = (line: string): void => progress.note(line);
  // Later signals change nothing: under npm, one Ctrl-C arrives twice.
  const onSignal = (name: NodeJS.Signals): void => {
    if (signal.aborted) return;
    note(`${name}: cleaning up`);
    interrupted.abort(new Interruption(name));
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  try {
    return await work({ home: drainlabHome(), signal, note }, progress);
  } catch (error) {
    const { reasonFor } = await import("../kube/failure.js");
    await sleep(OWN_SIGNAL_MS);
    const reason = reasonFor(error, signal);
    if (!signal.aborted || !(reason instanceof UserFacingError)) throw reason;
    // It may name what could not be cleaned up. A call that the interruption itself cut off has no such error.
    if (error instanceof UserFacingError && error !== signal.reason) note(error.message);
    // A call that nobody waits for any more would keep the process until it timed out.
    setTimeout(() => process.exit(), LINGER_MS).unref();
    throw signal.reason;
  } finally {
    progress.close();
    if (!signal.aborted) for (const name of SIGNALS) process.off(name, onSignal);
  }
}
