import { duration } from "../../text/quantities.js";

/** A change that arrives later than this can leave our routes on a pod for longer than a short hook covers. */
export const LATE_MS = 1000;
// A change this late gives a pod's stop the wrong time. A busy API server can take nearly as long to open a connection.
const TOO_LATE_MS = 3000;
// The changes that a watch has missed arrive within this time after it opens, and so does a refusal to resume.
const BACKLOG_MS = 1000;

export interface HealthListener {
  /** The watch is interrupted, and has seen nothing since `sinceMs`, by `Date.now()`. */
  onInterrupted?(sinceMs: number, cause: string): void;
  /** The watch works again. `missed` says whether a change came late or not at all. */
  onRecovered?(missed: boolean): void;
  /** Changes came far too late or not at all, or the interruption is too long to wait for. The watch keeps trying. */
  onGap(detail: string): void;
}

/** A watch is `interrupted` while it gets no changes, and `lost` once that has lasted for longer than anything waits. */
export type HealthState = "healthy" | "interrupted" | "lost";

interface Health {
  state(): HealthState;
  /** The server has ended a connection as it was asked to, and the next is about to be opened. */
  renewing(): void;
  failed(cause: string, sinceMs: number): void;
  opened(): void;
  /** A change has arrived. One that is `fromList` stands for any number that the server no longer has. */
  changed(fromList: boolean): void;
  giveUp(): void;
}

interface Interruption {
  sinceMs: number;
  cause: string;
  /** When the connection that may end the interruption was opened. */
  openedAtMs?: number;
  missed: boolean;
  isGap: boolean;
  isLost: boolean;
}

/** Tracks the interruptions of the watch of `path`, and whether changes were missed in them. */
export function trackHealth(path: string, listener: HealthListener, giveUpMs: number, signal: AbortSignal): Health {
  let interruption: Interruption | undefined;
  let next: NodeJS.Timeout | undefined;
  let giveUpTimer: NodeJS.Timeout | undefined;
  const after = (ms: number, act: () => void): NodeJS.Timeout => setTimeout(() => signal.aborted || act(), ms).unref();

  function reportGap({ sinceMs, cause }: Interruption, untilMs: number, what: string): void {
    const time = duration(untilMs - sinceMs);
    listener.onGap(`The watch of ${path} saw nothing for ${time} (${cause}), and ${what}`);
  }

  function failed(cause: string, sinceMs: number): void {
    clearTimeout(next);
    if (interruption) return void Object.assign(interruption, { cause, openedAtMs: undefined });
    interruption = { sinceMs, cause, missed: false, isGap: false, isLost: false };
    giveUpTimer = after(giveUpMs, giveUp);
    listener.onInterrupted?.(sinceMs, cause);
  }

  function giveUp(): void {
    if (!interruption || interruption.isLost) return;
    interruption.isLost = true;
    reportGap(interruption, Date.now(), "was given up on. Restore access to the API server, and run the trial again.");
  }

  function recover(from: Interruption): void {
    clearTimeout(giveUpTimer);
    interruption = undefined;
    if (from.isGap && !from.isLost)
      reportGap(from, from.openedAtMs ?? Date.now(), "missed changes in that time. Run the trial again.");
    listener.onRecovered?.(from.missed);
  }

  return {
    failed,
    giveUp,
    state() {
      if (!interruption) return "healthy";
      return interruption.isLost ? "lost" : "interrupted";
    },

    renewing() {
      const sinceMs = Date.now();
      clearTimeout(next);
      if (interruption?.openedAtMs !== undefined) recover(interruption);
      next = after(LATE_MS, () => failed("the API server did not answer", sinceMs));
    },

    opened() {
      clearTimeout(next);
      const current = interruption;
      if (!current) return;
      current.openedAtMs = Date.now();
      next = after(BACKLOG_MS, () => recover(current));
    },

    changed(fromList) {
      if (!interruption) return;
      const { sinceMs, openedAtMs = Date.now() } = interruption;
      interruption.missed ||= fromList || openedAtMs - sinceMs > LATE_MS;
      interruption.isGap ||= fromList || openedAtMs - sinceMs > TOO_LATE_MS;
    },
  };
}
