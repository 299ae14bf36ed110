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

const PACE: Pace = { apartMs: 250, calmMs: 15_000, podStartMs: 40_000 };

export interface Turn {
  /** Waits until the trial may start pods. The next trial can then get ready. */
  begin(): Promise<void>;
  end(): void;
  /** Ends the turn when the trial has no more new pods to wait for, or none of them is getting ready. */
  endWhenStarted(this: void, podsToGo: () => number): void;
}

/** The returned function waits for a place, and returns what frees that place. */
function createPlaces(
  count: number,
  isCalm: () => boolean,
  signal: AbortSignal,
  pace: Pace,
): () => Promise<() => void> {
  const [places, gate] = [pLimit(count), pLimit(1)];
  let lastMs = -Infinity;

  async function passGate(): Promise<void> {
    await sleep(Math.max(0, lastMs + pace.apartMs - performance.now()), signal);
    await waitFor(isCalm, { timeoutMs: pace.calmMs, signal });
    lastMs = performance.now();
  }

  return async () => {
    const free = await new Promise<() => void>((take) => void places(() => new Promise<void>((done) => take(done))));
    await gate(passGate).catch((error: unknown) => {
      free();
      throw error;
    });
    return free;
  };
}

/**
 * Starting pods is what overloads a machine, so only a few trials have their turn at once, and a turn ends when its new
 * pods are ready. A slower machine thus starts the next one later. Traffic to a waiting trial is useless load, so only
 * the trials that are next in line warm up. The returned function waits until a trial is among those.
 */
export function createTurns(
  cores: number,
  isCalm: () => boolean,
  signal: AbortSignal,
  pace = PACE,
): () => Promise<Turn> {
  const beNext = createPlaces(cores * TURNS_PER_CORE, isCalm, signal, pace);
  const haveTurn = createPlaces(cores * TURNS_PER_CORE, isCalm, signal, pace);

  async function untilStarted(podsToGo: () => number): Promise<void> {
    for (let left = podsToGo(); left > 0; left = podsToGo()) {
      if (!(await waitFor(() => podsToGo() < left, { timeoutMs: pace.podStartMs, signal }))) return;
    }
  }

  return async () => {
    let free = await beNext();
    const end = (): void => free();
    return {
      async begin() {
        const endTurn = await haveTurn();
        free();
        free = endTurn;
      },
      end,
      endWhenStarted: (podsToGo) => void untilStarted(podsToGo).then(end, end),
    };
  };
}
