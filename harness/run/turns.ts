import pLimit from "p-limit";
import { sleep } from "../wait.js";

export const TURNS_PER_CORE = 3;
// Trials that began together would start their pods together.
const FIRST_TURNS_APART_MS = 1500;

/** Resolves when the trial's turn has come, with the function that ends it. */
export type TakeTurn = () => Promise<() => void>;

/**
 * Starting pods is what tips a machine over, and traffic to a trial that only waits is load for nothing. So a trial's
 * traffic begins with its turn, which ends when its new pods are ready: the slower the machine, the later the next one.
 */
export function createTurns(cores: number, signal: AbortSignal): TakeTurn {
  const limit = pLimit(cores * TURNS_PER_CORE);
  let asked = 0;
  return async () => {
    await sleep(Math.min(asked++, limit.concurrency) * FIRST_TURNS_APART_MS, signal);
    return new Promise((begin) => void limit(() => new Promise<void>((end) => begin(end))));
  };
}
