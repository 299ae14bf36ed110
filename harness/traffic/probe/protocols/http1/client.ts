import type { Socket } from "node:net";
import { buildConnector, Pool, Client as UndiciClient } from "undici";
import type { Dialect } from "../../../../model/protocols.js";
import type { Link, Outcome, RequestClient, Send } from "../client.js";
import { CONNECT_MS, IDLE_MS, lineOver, tlsOptionsOf } from "../line.js";
import { hold, over } from "./one-socket.js";
import { isSlow, send } from "./send.js";

/** By the address of the nginx, which all streams share. */
const nginxPools = new Map<string, Pool>();

interface Way {
  scheme: "http" | "https";
  connector: buildConnector.connector;
}

/** A URL has TLS of its own, to which the pods' settings do not apply. */
const TO_A_URL: Way = { scheme: "http", connector: buildConnector({ timeout: CONNECT_MS }) };

function directLink({ scheme, connector }: Way, origin: string, { close = false } = {}): Link {
  let ports: Pick<Outcome, "localPort" | "failedPort"> = {};
  const client = new UndiciClient(origin.includes("//") ? new URL(origin).origin : `${scheme}://${origin}`, {
    keepAliveTimeout: IDLE_MS,
    keepAliveMaxTimeout: IDLE_MS,
    connect(options, done) {
      let port: number | undefined;
      const socket = connector(options, (...result) => {
        ports = result[1] ? { localPort: port || result[1].localPort } : { failedPort: port };
        done(...result);
      }) as unknown as Socket;
      // A socket forgets its port when it fails. It has one by the next tick, unless a name must be looked up.
      process.nextTick(() => (port = socket.localPort));
    },
  });
  return {
    send(request) {
      if (close) ports = {};
      return send(client, request, { close }).then((outcome) => Object.assign(outcome, ports));
    },
    close: () => void client.close(),
  };
}

function fresh(way: Way, origin: string): Send {
  // A new undici client for each request would add a third to its cost.
  const idle: Link[] = [];
  return async (request) => {
    const link = idle.shift() ?? directLink(way, origin, { close: true });
    const outcome = await link.send(request);
    if (outcome.kind === "ok") idle.push(link);
    else link.close();
    return outcome;
  };
}

/** nginx keeps its connection to an `upstream` that its configuration names, and not to an `address:port`. */
export function throughNginx(nginx: string, upstream: string): Send {
  // The pool opens as many connections as there are requests, so that none waits for another.
  const pool = nginxPools.get(nginx) ?? new Pool(`http://${nginx}`, { connections: null, keepAliveTimeout: 60_000 });
  nginxPools.set(nginx, pool);
  return (request) =>
    send(pool, request, { headers: { "x-upstream": upstream, ...(isSlow(request) && { "x-slow": "1" }) } });
}

export function http1Client({ tls }: Dialect): RequestClient {
  // undici takes the server's name from the Host header.
  const { ca, rejectUnauthorized } = tlsOptionsOf(tls ?? {});
  const connector = buildConnector({ timeout: CONNECT_MS, ca, rejectUnauthorized });
  const way: Way = { scheme: tls ? "https" : "http", connector };
  const wrapped = (socket: Socket): Socket => lineOver(socket, tls, "http/1.1").socket;
  return {
    fresh: (origin) => fresh(origin.includes("//") ? TO_A_URL : way, origin),
    keptAlive: (origin) => directLink(way, origin),
    over: (socket) => over(wrapped(socket)),
    hold: (socket, kind, request) => hold(wrapped(socket), kind, request),
  };
}
