import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import lockfile from "proper-lockfile";
import { EnvironmentError } from "../../basics/errors.js";
import { sleep } from "../../basics/wait.js";
import { cannotWrite, type Context } from "./context.js";

// The holder keeps renewing the lock, so the lock of a killed command expires after this long.
const STALE_MS = 30_000;

/** Runs `work` while no other drainlab command uses the cluster or the cache. It is aborted if the lock is lost. */
export async function withClusterLock<T>(context: Context, work: (context: Context) => Promise<T>): Promise<T> {
  const lost = new AbortController();
  const release = await acquire(context, () => {
    lost.abort(new EnvironmentError("Another drainlab command took over the cluster while this one was suspended."));
  });
  try {
    return await work({ ...context, lockLost: lost.signal, signal: AbortSignal.any([context.signal, lost.signal]) });
  } finally {
    if (!lost.signal.aborted) await release();
  }
}

async function acquire(context: Context, onCompromised: () => void): Promise<() => Promise<void>> {
  const options = { lockfilePath: join(context.home, "lock"), stale: STALE_MS, update: 3000, onCompromised };
  for (let attempt = 0; ; attempt++) {
    try {
      await mkdir(context.home, { recursive: true });
      return await lockfile.lock(context.home, options);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw cannotWrite(context.home, error);
    }
    if (attempt === 0) context.note("Waiting for another drainlab command, which is using the cluster");
    await sleep(500, context.signal);
  }
}
