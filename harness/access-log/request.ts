/** What every format of access log is read into. It has no client's address, no path and no header, and its texts are copies that can be kept. */

/** How one try ended, as far as the log itself says. What that means for a pod is for `diagnose` to work out. */
export type Ending =
  /** The pod answered, with a status below 500. */
  | "answered"
  /** The pod answered, with a status from 500 up. */
  | "app-error"
  /** The line would be the same for the pod's own error and for a broken connection, as with Traefik's 500 and a sidecar's 503. */
  | "app-error-or-dropped"
  /** The gateway got no connection to the pod. */
  | "not-connected"
  /** The gateway had a connection, which ended before the answer did. */
  | "dropped"
  /** The answer had begun when the pod or the client ended the connection, and the log does not say which. */
  | "dropped-or-abandoned"
  /** `not-connected` or `dropped`, and the log does not say which. */
  | "no-answer"
  /** The gateway gave up waiting, for a connection or for the answer. */
  | "timed-out"
  /** The client left before the answer came. */
  | "abandoned";

export interface Attempt {
  /** The pod's `address:port`, with an IPv6 address in brackets. */
  address: string;
  ending: Ending;
  /** The pod's status, or the one that the gateway gave for this try. 0 if there was none. */
  status: number;
  tookMs: number;
}

/** Why a request went to no pod. */
export type Unrouted =
  /** The log says that the gateway had no pod for the service. */
  | "no-pod"
  /** A 503 that the gateway also gives for other reasons, such as a rate limit. */
  | "maybe-no-pod"
  /** A 404 for which the gateway had no route, and which it also gives once a service has no pod, as Traefik does. */
  | "no-route"
  /** Any other status from 500 up that the gateway gave by itself. */
  | "gateway-error"
  /** The gateway itself answered with a status below 500, such as a redirect, or the client left. */
  | "handled";

export interface LoggedRequest {
  /** When the gateway got it, in ms since the epoch. If the log has whole seconds, this assumes the middle of one. */
  startMs: number;
  /** How far `startMs` can be wrong, either way: 0, or 500 if the log has whole seconds. */
  errorMs: number;
  /** The gateway's name for the service, as the log has it. It is empty if the log has none. */
  service: string;
  /** The status that the client got, or 0. */
  status: number;
  /** In order, each starting when the one before it ended. All but the last were retried. */
  attempts: Attempt[];
  /** Present exactly when there is no attempt. */
  unrouted?: Unrouted;
  /** How many retries the log counts without naming their pods. */
  unnamedRetries?: number;
}
