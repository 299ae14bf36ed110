import { duration } from "../../text/quantities.js";

/** News that is later than this can leave our routes on a pod for longer than a short hook covers. */
export const LATE_MS = 1000;
// News that is this late misplaces a pod's stopping. A busy API server can take nearly as long to open a connection.
const TOO_LATE_MS = 3000;
// What a watch has missed comes straight after it opens, and so does a refusal to resume.
const BACKLOG_MS = 1000;

export interface SightListener {
  /** Nothing has been seen since `sinceMs`, by `Date.now()`. */
  onBlind?(sinceMs: number, cause: string): void;
  /** It sees again. `missed` tells whether a change came late or not at all. */
  onSight?(missed: boolean): void;
  /** Changes came far too late or not at all, or the watch has been blind for too long to wait for. It goes on trying. */
  onGap(detail: string): void;
}

/** Whether a watch can be believed. `lost` is `blind` for longer than anything waits. */
export type SightState = "sees" | "blind" | "lost";

export interface Sight {
  state(): SightState;
  /** The server has ended a connection as it was asked to, and the next is about to be opened. */
  renewing(): void;
  failed(cause: string, sinceMs: number): void;
  opened(): void;
  /** A change has arrived. One that is `fromList` stands for any number that the server no longer has. */
  changed(fromList: boolean): void;
  giveUp(): void;
}

interface Blindness {
  sinceMs: number;
  cause: string;
  /** Of the connection that may end it. */
  openedAtMs?: number;
  missed: boolean;
  isGap: boolean;
  isLost: boolean;
}

/** Keeps track of the times in which the watch of `path` saw nothing, and of what they cost. */
export function createSight(path: string, listener: SightListener, patienceMs: number, signal: AbortSignal): Sight {
  let blindness: Blindness | undefined;
  let next: NodeJS.Timeout | undefined;
  let patience: NodeJS.Timeout | undefined;
  const after = (ms: number, act: () => void): NodeJS.Timeout => setTimeout(() => signal.aborted || act(), ms).unref();

  function reportGap({ sinceMs, cause }: Blindness, untilMs: number, what: string): void {
    const time = duration(untilMs - sinceMs);
    listener.onGap(`The watch of ${path} saw nothing for ${time} (${cause}), and ${what}`);
  }

  function failed(cause: string, sinceMs: number): void {
    clearTimeout(next);
    if (blindness) return void Object.assign(blindness, { cause, openedAtMs: undefined });
    blindness = { sinceMs, cause, missed: false, isGap: false, isLost: false };
    patience = after(patienceMs, giveUp);
    listener.onBlind?.(sinceMs, cause);
  }

  function giveUp(): void {
    if (!blindness || blindness.isLost) return;
    blindness.isLost = true;
    reportGap(blindness, Date.now(), "was given up on. Mend the access to the API server, and run the trial again.");
  }

  function recover(from: Blindness): void {
    clearTimeout(patience);
    blindness = undefined;
    if (from.isGap && !from.isLost)
      reportGap(from, from.openedAtMs ?? Date.now(), "missed changes in that time. Run the trial again.");
    listener.onSight?.(from.missed);
  }

  return {
    ...{ failed, giveUp },
    state: () => (!blindness ? "sees" : blindness.isLost ? "lost" : "blind"),

    renewing() {
      const sinceMs = Date.now();
      clearTimeout(next);
      if (blindness?.openedAtMs !== undefined) recover(blindness);
      next = after(LATE_MS, () => failed("the API server did not answer", sinceMs));
    },

    opened() {
      clearTimeout(next);
      const current = blindness;
      if (!current) return;
      current.openedAtMs = Date.now();
      next = after(BACKLOG_MS, () => recover(current));
    },

    changed(fromList) {
      if (!blindness) return;
      const { sinceMs, openedAtMs = Date.now() } = blindness;
      blindness.missed ||= fromList || openedAtMs - sinceMs > LATE_MS;
      blindness.isGap ||= fromList || openedAtMs - sinceMs > TOO_LATE_MS;
    },
  };
}
