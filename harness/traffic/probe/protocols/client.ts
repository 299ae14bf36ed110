/** What the paths need from a protocol. They choose where a request goes, and a `Client` sends it. */
import type { Socket } from "node:net";
import type { HoldKind, Unframed } from "../../../record/entries.js";
import type { UserRequest } from "../../messages.js";

/** What a request asks for. With no `user`, it asks a sample app to work for `workMs`. */
export interface Work {
  workMs: number;
  body: Buffer | undefined;
  user?: Omit<UserRequest, "workMs">;
}

export interface Request extends Work {
  id: string;
  /** Set on the way through a gateway, which routes by this host name and gives every answer a length. */
  gatewayHost?: string;
  keepsHeaders?: boolean;
}

/**
 * A `status` is one that the protocol's `isStatus` accepts. A `code`, such as `ECONNRESET`, must not be. `notLost` names
 * an end that a client notices and loses nothing by. A request that is `turned-away` was never taken up.
 */
export type Ending =
  | { kind: "ok"; notLost?: string }
  | { kind: "turned-away"; notLost: string }
  | { kind: "bad-status"; status: string }
  | { kind: "broken"; code: string };

export interface Details {
  pod?: string;
  localPort?: number;
  failedPort?: number;
  /** Where a redirect leads. */
  location?: string;
  /** The answer's headers, kept only for a request that `keepsHeaders`. */
  headers?: Record<string, unknown>;
  unframed?: Unframed;
  /** Whether a connection was made, where there are no ports to show it. */
  connected?: boolean;
  /** The first message of a gRPC answer. */
  reply?: Buffer;
}

export type Outcome = Ending & Details;

/** The `pod` of an answer from the user's workload, whose pods do not name themselves. */
export const SOME_POD = "any";

/** The `error` that the record stores. */
export function errorOf(ending: Ending): string | undefined {
  if (ending.kind === "ok" || ending.kind === "turned-away") return undefined;
  return ending.kind === "bad-status" ? ending.status : ending.code;
}

/** Sends a request once. It never retries, and never rejects. */
export type Send = (request: Request) => Promise<Outcome>;

export interface Link {
  send: Send;
  /** Whether the server has said that it takes no more requests on the connection. */
  isSpent?(): boolean;
  close(): void;
}

/** An `origin` is `address:port` or a URL. */
export interface Client {
  /** Sends any number of requests at once, each on a new connection. It holds nothing open between them. */
  fresh(origin: string): Send;
  /** One kept-alive connection, which is opened again when the server has closed it. */
  keptAlive(origin: string): Link;
}

/** The client of a protocol whose requests end by themselves. */
export interface RequestClient extends Client {
  /** Uses this socket, and never opens another. */
  over(socket: Socket): Link;
  /** Sends all of a request but its end, which `complete` sends. A `slow` one is sent whole. */
  hold(socket: Socket, kind: HoldKind, request: Request): { outcome: Promise<Outcome>; complete(this: void): void };
}

/** What a client remembers from one connection of a stream to the next. */
export interface Memory {
  lastEventId?: string;
  /** The longest that an event took to follow the one before it. */
  eventGapMs?: number;
}

export interface Watcher {
  memory: Memory;
  onOpen(pod: string | undefined): void;
  /** Called at each sign of life, from the first on. */
  onLife?(): void;
  onResumed?(this: void, repeats: number, atOnce: boolean): void;
}

/** Opens a stream that lasts, once. `leave` ends it from our side, as a success. */
export type Opener = (
  origin: string,
  request: Request,
  watcher: Watcher,
) => { outcome: Promise<Outcome>; leave(): void };

/** Who answered. The sample app names itself in a header. */
export const podOf = ({ user }: Request, headers: Record<string, unknown>): string | undefined =>
  user ? SOME_POD : (headers["x-pod"] as string | undefined);

export const headersOf = ({ id, user, gatewayHost }: Request): Record<string, string> => ({
  ...user?.headers,
  "x-request-id": id,
  ...(gatewayHost && { host: gatewayHost }),
});
