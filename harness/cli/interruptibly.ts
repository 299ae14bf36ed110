import { setMaxListeners } from "node:events";
import { drainlabHome, type Context } from "../cluster/context.js";
import { Interruption } from "../interruption.js";
import type { Progress } from "../run/progress.js";
import { createProgress } from "./progress-display.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs a command that changes something: it shows progress, and a signal asks it to clean up instead of ending it. */
export async function interruptibly<T>(work: (context: Context, progress: Progress) => Promise<T>): Promise<T> {
  const progress = createProgress(process.stderr);
  const interrupted = new AbortController();
  setMaxListeners(0, interrupted.signal);
  // Later signals change nothing: under npm, one Ctrl-C arrives twice.
  const onSignal = (signal: NodeJS.Signals): void => {
    if (interrupted.signal.aborted) return;
    progress.note(`${signal}: cleaning up`);
    interrupted.abort(new Interruption(signal));
  };
  for (const signal of SIGNALS) process.on(signal, onSignal);
  try {
    return await work(
      { home: drainlabHome(), signal: interrupted.signal, note: (line) => progress.note(line) },
      progress,
    );
  } catch (error) {
    const { reasonFor } = await import("../cluster/failure.js");
    throw reasonFor(error, interrupted.signal);
  } finally {
    progress.close();
  }
}
