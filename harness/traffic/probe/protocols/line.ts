/** One TCP connection, with or without TLS, that knows how it went. */
import { connect, isIP, type Socket } from "node:net";
import { connect as connectTls, type ConnectionOptions } from "node:tls";
import type { Dialect } from "../../../model/protocols.js";
import type { Details } from "./client.js";

// nginx has the same two limits towards the pods.
export const CONNECT_MS = 5000;
export const IDLE_MS = 2500;
// A node that is off closes nothing. Node then probes every second, and gives up after ten.
const KEEP_ALIVE_MS = 1000;

export interface Line {
  socket: Socket;
  ports(): Pick<Details, "localPort" | "failedPort">;
  /** Why it ended or is about to: an error's code, or else `CLOSED`. */
  failure(): string;
}

export type Alpn = "h2" | "http/1.1";

export function tlsOptionsOf({ servername, ca, insecure }: NonNullable<Dialect["tls"]>): ConnectionOptions {
  return { servername: servername && !isIP(servername) ? servername : undefined, ca, rejectUnauthorized: !insecure };
}

/** What is written to the result waits for the handshake. */
function secured(socket: Socket, tls: Dialect["tls"], alpn: Alpn, host?: string): Socket {
  return tls ? connectTls({ socket, host, ALPNProtocols: [alpn], ...tlsOptionsOf(tls) }) : socket;
}

export function lineOver(plain: Socket, tls: Dialect["tls"], alpn: Alpn, host = plain.remoteAddress): Line {
  const socket = secured(plain, tls, alpn, host);
  let isConnected = !plain.connecting;
  let port = isConnected ? plain.localPort : undefined;
  let code: string | undefined;
  // A socket forgets its port when it fails. It has one by the next tick, unless a name must be looked up.
  process.nextTick(() => (port ??= plain.localPort));
  plain.once("connect", () => ([port, isConnected] = [plain.localPort, true]));
  for (const it of new Set([plain, socket])) it.on("error", (error: NodeJS.ErrnoException) => (code ??= error.code));
  return {
    socket,
    ports: () => (isConnected ? { localPort: port } : { failedPort: port }),
    failure: () => (code === "ETIMEDOUT" ? "TIMEOUT" : (code ?? "CLOSED")),
  };
}

/** `origin` is `address:port`, or a URL. That has TLS of its own, to which the pods' settings do not apply. */
export function dial(origin: string, { tls }: Dialect, alpn: Alpn): Line {
  const isUrl = origin.includes("//");
  const { hostname, port, protocol } = new URL(isUrl ? origin : `tcp://${origin}`);
  const host = hostname.replace(/^\[|\]$/g, "");
  const isHttps = protocol === "https:";
  const keepAlive = { keepAlive: true, keepAliveInitialDelay: KEEP_ALIVE_MS };
  const plain = connect({ host, port: Number(port || (isHttps ? 443 : 80)), noDelay: true, ...keepAlive });
  const line = lineOver(plain, isUrl ? (isHttps ? { servername: host } : undefined) : tls, alpn, host);
  const timer = setTimeout(() => line.socket.destroy(Object.assign(new Error(), { code: "ETIMEDOUT" })), CONNECT_MS);
  for (const event of ["connect", "close"]) plain.once(event, () => clearTimeout(timer));
  return line;
}
