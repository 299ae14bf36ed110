import pLimit from "p-limit";
import { sleep, waitFor } from "../../wait.js";

export const TURNS_PER_CORE = 3;

export interface Pace {
  /** Trials that began together would start their pods together. */
  apartMs: number;
  /** The most that a turn waits for the machine to calm down. */
  calmMs: number;
  /** Pods of which none gets ready for this long are waiting for something else than the machine. */
  podStartMs: number;
}

const PACE: Pace = { apartMs: 1500, calmMs: 15_000, podStartMs: 40_000 };

export interface Turn {
  end(): void;
  /** Ends it when the trial has no more new pods to wait for, or none of them is getting ready. */
  endWhenStarted(this: void, podsToGo: () => number): void;
}

/**
 * Starting pods is what tips a machine over, and traffic to a trial that only waits is load for nothing. So a trial's
 * traffic begins with its turn, which ends when its new pods are ready: the slower the machine, the later the next one.
 * Returns what resolves when a trial's turn has come.
 */
export function createTurns(
  cores: number,
  isCalm: () => boolean,
  signal: AbortSignal,
  pace = PACE,
): () => Promise<Turn> {
  const [turns, gate] = [pLimit(cores * TURNS_PER_CORE), pLimit(1)];
  let lastMs = -Infinity;

  async function passGate(): Promise<void> {
    await sleep(Math.max(0, lastMs + pace.apartMs - performance.now()), signal);
    await waitFor(isCalm, { timeoutMs: pace.calmMs, signal });
    lastMs = performance.now();
  }

  async function untilStarted(podsToGo: () => number): Promise<void> {
    for (let left = podsToGo(); left > 0; left = podsToGo()) {
      if (!(await waitFor(() => podsToGo() < left, { timeoutMs: pace.podStartMs, signal }))) return;
    }
  }

  return async () => {
    const end = await new Promise<() => void>((begin) => void turns(() => new Promise<void>((done) => begin(done))));
    await gate(passGate).catch((error: unknown) => {
      end();
      throw error;
    });
    return { end, endWhenStarted: (podsToGo) => void untilStarted(podsToGo).then(end, end) };
  };
}
