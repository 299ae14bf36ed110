import type { Change } from "../model/result.js";

/** The file by which a hook tells a server that its pod is stopping. */
export const MARK_FILE = "/tmp/stopping";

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
  /** What else it needs before it finishes a request that takes up to `seconds`. */
  drain?: (seconds: number) => Change;
  /** Whether `drain` is needed unless it was seen to drain. Otherwise it is needed only once a request was cut. */
  cutsByDefault?: boolean;
  /** How long it waits for its requests by default. The grace period has to outlast that. */
  waitsSeconds?: number;
  /** What ends its kept-alive connections with an answer. Left out, `drain` does. */
  keepAlive?: Change;
  /** Whether `drain` and `keepAlive` are flags of its program, which a patch can add. */
  takesFlags?: boolean;
  /** Whether it keeps no connection alive unless it is set to. */
  isKeptAliveOff?: boolean;
}
