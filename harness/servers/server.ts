import type { Change } from "../model/result.js";

/** The file by which a hook tells a server that its pod is stopping. */
export const MARK_FILE = "/tmp/stopping";

/** Every fix allows for a request of this length, and for a longer one if a trial had one. */
export const USUAL_REQUEST_SECONDS = 3;

/** A busy kept-alive connection gets its next request within this time of an answer. */
const REUSE_SECONDS = 3;

/**
 * How long a server must go on after it begins to answer with `Connection: close`. A request that began just before
 * keeps its connection alive, so only the next one ends it.
 */
export const closingSecondsFor = (requestSeconds: number): number => requestSeconds + REUSE_SECONDS;

/** The least time that a fix gives a server for its requests. */
export const LEAST_DRAIN_SECONDS = 15;

/** What a fix leaves of the grace period once the server has had that time, or its own. */
export const SLACK_SECONDS = 5;

export interface Server {
  name: string;
  /** Matches the name of its program, as `programNameOf` gives it. */
  program?: RegExp;
  /** Matches the last part of an image's name, with its tag. */
  image?: RegExp;
  /** Matches a header with its name. */
  header?: RegExp;
  /** Completes "On SIGTERM, it …". */
  onSigterm: string;
  /** Its whole fix in a few words, for a table. */
  inShort: string;
  /** The signal at which it finishes its requests, if SIGTERM is not. */
  signal?: string;
  /** What else it needs to finish its requests within `seconds`. The longest of them takes `requestSeconds`. */
  drain?: (seconds: number, requestSeconds: number) => Change;
  /** Whether `drain` has it go on after the signal, until its kept-alive connections have ended. */
  closesAfterSignal?: boolean;
  /** Whether `drain` is needed unless it was seen to drain. Otherwise it is needed only once a request was cut. */
  cutsByDefault?: boolean;
  /** How long it waits for its requests by default. The grace period has to outlast that. */
  waitsSeconds?: number;
  /** What ends its kept-alive connections with an answer. Left out, `drain` does. */
  keepAlive?: Change;
  /** Whether `keepAlive` ends them by their age, so that the hook's wait has to outlast a request. */
  closesByAge?: boolean;
  /** Whether `drain` and `keepAlive` are flags of its program, which a patch can add. */
  takesFlags?: boolean;
  /** Whether it keeps no connection alive unless it is set to. */
  isKeptAliveOff?: boolean;
}
