import type { Socket } from "node:net";
import { buildConnector, Pool, Client as UndiciClient } from "undici";
import type { Client, Link, Outcome, Send } from "../client.js";
import { hold, over } from "./one-socket.js";
import { isSlow, send } from "./send.js";

// nginx has the same two limits towards the pods.
const connector = buildConnector({ timeout: 5000 });
const IDLE_MS = 2500;

/** By the address of the nginx, which all streams share. */
const nginxPools = new Map<string, Pool>();

function directLink(origin: string, { close = false } = {}): Link {
  let ports: Pick<Outcome, "localPort" | "failedPort"> = {};
  const client = new UndiciClient(origin.includes("//") ? new URL(origin).origin : `http://${origin}`, {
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

function fresh(origin: string): Send {
  // A new undici client for each request would add a third to its cost.
  const idle: Link[] = [];
  return async (request) => {
    const link = idle.shift() ?? directLink(origin, { close: true });
    const outcome = await link.send(request);
    if (outcome.kind === "ok") idle.push(link);
    else link.close();
    return outcome;
  };
}

function throughNginx(nginx: string, upstream: string): Send {
  // The pool opens as many connections as there are requests, so that none waits for another.
  const pool = nginxPools.get(nginx) ?? new Pool(`http://${nginx}`, { connections: null, keepAliveTimeout: 60_000 });
  nginxPools.set(nginx, pool);
  return (request) =>
    send(pool, request, { headers: { "x-upstream": upstream, ...(isSlow(request) && { "x-slow": "1" }) } });
}

export const http1: Client = { fresh, keptAlive: directLink, throughNginx, over, hold };
