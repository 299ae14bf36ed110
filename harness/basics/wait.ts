import { setTimeout } from "node:timers/promises";

/** For work that an interruption must not stop. */
export const NEVER: AbortSignal = new AbortController().signal;

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(ms, undefined, { signal });
}

/** Asks until the answer is truthy, and returns it. At the deadline it returns `undefined`. */
export async function waitFor<T>(
  ask: () => T | Promise<T>,
  options: { timeoutMs: number; intervalMs?: number; signal?: AbortSignal },
): Promise<T | undefined> {
  const deadline = performance.now() + options.timeoutMs;
  for (;;) {
    options.signal?.throwIfAborted();
    const answer = await ask();
    if (answer) return answer;
    if (performance.now() >= deadline) return undefined;
    await sleep(options.intervalMs ?? 100, options.signal);
  }
}

/** Like `Promise.all`, but it throws only when all have ended, so that none is running while the caller cleans up. */
export async function allEnded<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
