/** One client of a lasting stream, which opens another whenever its stream ends. Each is an attempt of its own. */
import { sleep, waitFor } from "../../../../basics/wait.js";
import type { Dialect } from "../../../../model/protocols.js";
import type { Ledger, Recording } from "../../ledger.js";
import type { Memory, Opener, Outcome, Request } from "../../protocols/client.js";
import { OPENING_MS } from "../../protocols/lasting.js";
import { NO_ENDPOINT } from "../endpoints.js";

const LEAST_AWAY_MS = 500;
const MOST_AWAY_MS = 10_000;

export interface Attempt {
  /** It is empty if there is no pod to pick. */
  origin: string;
  request: Request;
  start: Pick<Parameters<Ledger["begin"]>[0], "stream" | "target" | "link">;
  /** Changes what is recorded of its outcome. */
  amend?(this: void, outcome: Outcome, wasOpen: boolean): Outcome & { isUncounted?: boolean };
  onEnd?(): void;
}

export interface Slots {
  dialect: Dialect;
  open: Opener;
  ledger: Ledger;
  record: Recording;
  /** Aborts when the traffic is to stop. */
  stopping: AbortSignal;
}

/** Runs until the traffic stops, or `next` has no attempt. Two attempts begin at least `apartMs` apart. */
export async function runSlot(slots: Slots, apartMs: number, next: () => Attempt | undefined): Promise<void> {
  const { dialect, stopping } = slots;
  const memory: Memory = {};
  // Only a stream that is opened after the old one has ended shows whether the server resumes.
  for (let owesResume = false; !stopping.aborted || owesResume;) {
    const [attempt, startMs, isLast] = [next(), performance.now(), stopping.aborted];
    if (!attempt) return;
    const wasLeft = await carryOut(slots, attempt, memory);
    attempt.onEnd?.();
    if (wasLeft || isLast) return;
    owesResume = dialect.resumes === true && memory.lastEventId !== undefined;
    // A client that came back at once would miss no event, even from a server that ignores Last-Event-ID.
    if (owesResume) await sleep(Math.min(MOST_AWAY_MS, Math.max(LEAST_AWAY_MS, 2 * (memory.eventGapMs ?? 0))));
    await sleep(Math.max(0, startMs + apartMs - performance.now()), stopping).catch(() => undefined);
  }
}

/** Returns whether we ended the stream. */
async function carryOut(slots: Slots, attempt: Attempt, memory: Memory): Promise<boolean> {
  const { dialect, open, ledger, record, stopping } = slots;
  const { origin, request, start, amend = (it: Outcome) => it } = attempt;
  const { id } = request;
  const end = ledger.begin({ ...start, id, phase: "lasting", lateMs: 0, workMs: 0 });
  if (!origin) {
    end(NO_ENDPOINT);
    return false;
  }

  let isResuming = dialect.resumes === true && memory.lastEventId !== undefined;
  let [wasOpen, hasEnded, wasLeft, beats] = [false, false, false, 0];
  const stream = open(origin, request, {
    memory,
    onOpen(pod) {
      wasOpen = true;
      end.opened(pod);
    },
    onLife: () => void beats++,
    onResumed(repeats, atOnce) {
      isResuming = false;
      record({ type: "resumed", id, repeats, atOnce });
    },
  });

  /** A stream whose silence is limited must first show that it still lives. That limit ends the wait. */
  async function leave(): Promise<void> {
    const beatsNeeded = dialect.silenceSeconds !== undefined || dialect.protocol === "websocket" ? beats + 1 : 1;
    await waitFor(() => hasEnded || beats >= beatsNeeded, { timeoutMs: Infinity });
    await waitFor(() => hasEnded || !isResuming, { timeoutMs: OPENING_MS });
    wasLeft = !hasEnded;
    stream.leave();
  }
  const onStop = (): void => void leave();
  if (stopping.aborted) onStop();
  else stopping.addEventListener("abort", onStop);
  const outcome = await stream.outcome;
  hasEnded = true;
  stopping.removeEventListener("abort", onStop);
  end(amend(outcome, wasOpen));
  return wasLeft;
}
