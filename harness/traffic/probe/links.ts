import type { Socket } from "node:net";
import { buildConnector, Client, type Dispatcher } from "undici";
import { isSlow, send, type Answer, type Request } from "./send.js";

/** One connection to the app, the probe's own or nginx's. It is opened again when the other end has closed it. */
export interface Link {
  send(request: Request): Promise<Answer>;
  close(): void;
}

// nginx.conf has the same two limits.
const connector = buildConnector({ timeout: 5000 });
const IDLE_MS = 2500;

/** `origin` is `address:port`, or a URL. */
export function directLink(origin: string, keepAlive: boolean): Link {
  let ports: Pick<Answer, "localPort" | "failedPort"> = {};
  const client = new Client(origin.includes("//") ? new URL(origin).origin : `http://${origin}`, {
    keepAliveTimeout: IDLE_MS,
    keepAliveMaxTimeout: IDLE_MS,
    connect(options, done) {
      let failedPort: number | undefined;
      const socket = connector(options, (...result) => {
        ports = result[1] ? { localPort: result[1].localPort } : { failedPort };
        done(...result);
      }) as unknown as Socket;
      // A socket gets its port on the next tick, and has forgotten it by the time that it has failed.
      process.nextTick(() => (failedPort = socket.localPort));
    },
  });
  return {
    send: async (request) => ({ ...(await send(client, request, { close: !keepAlive })), ...ports }),
    close: () => void client.close(),
  };
}

/** `upstream` is the name of one in nginx's configuration, which keeps its connection, or an `address:port`, which does not. */
export function nginxLink(nginx: Dispatcher, upstream: string, onClose: () => void = () => undefined): Link {
  const headersOf = (request: Request): Record<string, string> => ({
    "x-upstream": upstream,
    ...(isSlow(request) && { "x-slow": "1" }),
  });
  return { send: (request) => send(nginx, request, { headers: headersOf(request) }), close: onClose };
}
