import pLimit from "p-limit";
import { sleep, waitFor } from "../../basics/wait.js";

export const TURNS_PER_CORE = 3;

export interface Pace {
  /** The least time between two turns, since trials that began together would start their pods together. */
  apartMs: number;
  /** The longest that a turn waits for the machine to calm down. */
  calmMs: number;
  /** If no pod gets ready for this long, the pods are waiting for something other than the machine. */
  podStartMs: number;
}

const PACE: Pace = { apartMs: 1500, calmMs: 15_000, podStartMs: 40_000 };

export interface Turn {
  end(): void;
  /** Ends the turn when the trial has no more new pods to wait for, or none of them is getting ready. */
  endWhenStarted(this: void, podsToGo: () => number): void;
}

/**
 * Starting pods is what overloads a machine, and traffic to a waiting trial is useless load. So a trial's traffic
 * begins with its turn, and the turn ends when its new pods are ready. A slower machine thus starts the next one later.
 * The returned function waits for a turn.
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
