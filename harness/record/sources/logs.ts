/** The sources that are copied from another program's log. The reader does not check them, so they need no schema. */

/** The times are nginx's own variables. Each is "-" or empty if no pod accepted the connection, or answered. */
export interface NginxEntry {
  type: "request";
  id: string;
  status: number;
  upstream: string;
  connectTime: string;
  headerTime: string;
}

/** A new connection to the Service from `port` of the probe's pod was sent to the pod at `address`. */
export interface ConntrackEntry {
  type: "connection";
  port: number;
  address: string;
}

/** `line` counts the sample app's own lines, from 1 in each process. */
export type AppEntry = { pod: string } & (
  | { type: "listening"; line: number; pid: number; hasHandler: boolean }
  | { type: "request"; line: number; id: string }
  | { type: "not-found"; line: number; path: string }
  | { type: "signal"; line: number; signal: string }
  | { type: "stopped-listening"; line: number }
  | { type: "exit"; line: number; code: number }
  | { type: "output"; text: string }
);
