import type { Socket } from "node:net";
import { buildConnector, Client, type Dispatcher } from "undici";
import { isSlow, send, type Answer, type Request } from "../protocols/http1.js";

/** One connection to the app, the probe's own or nginx's. It is opened again when the other end has closed it. */
export interface Link {
  send(request: Request): Promise<Answer>;
  close(): void;
}

// nginx.conf has the same two limits.
const connector = buildConnector({ timeout: 5000 });
const IDLE_MS = 2500;

/** `origin` is `address:port`, or a URL. */
function directLink(origin: string, { close }: { close: boolean }): Link {
  let ports: Pick<Answer, "localPort" | "failedPort"> = {};
  const client = new Client(origin.includes("//") ? new URL(origin).origin : `http://${origin}`, {
    keepAliveTimeout: IDLE_MS,
    keepAliveMaxTimeout: IDLE_MS,
    connect(options, done) {
      let port: number | undefined;
      const socket = connector(options, (...result) => {
        ports = result[1] ? { localPort: port || result[1].localPort } : { failedPort: port };
        done(...result);
      }) as unknown as Socket;
      // A socket gets its port on the next tick, unless a name has to be looked up, and has forgotten it once it has failed.
      process.nextTick(() => (port = socket.localPort));
    },
  });
  return {
    send(request) {
      if (close) ports = {};
      return send(client, request, { close }).then((answer) => Object.assign(answer, ports));
    },
    close: () => void client.close(),
  };
}

export const keptAliveLink = (origin: string): Link => directLink(origin, { close: false });

/** Takes any number of requests at once, each on a connection of its own. Between requests it holds nothing open. */
export function freshLink(origin: string): Pick<Link, "send"> {
  // A new client for each request would add a third to its cost.
  const idle: Link[] = [];
  return {
    async send(request) {
      const link = idle.shift() ?? directLink(origin, { close: true });
      const answer = await link.send(request);
      if (answer.error) link.close();
      else idle.push(link);
      return answer;
    },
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
