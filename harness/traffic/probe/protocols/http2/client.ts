/** The client of any protocol whose requests are HTTP/2 streams. */
import type { OutgoingHttpHeaders } from "node:http2";
import type { Dialect } from "../../../../model/protocols.js";
import { headersOf, podOf, type Ending, type Link, type Outcome, type Request, type RequestClient } from "../client.js";
import { isOk, requestLineOf, timeoutMsOf } from "../http1/send.js";
import { dial, IDLE_MS, lineOver } from "../line.js";
import { openSession, type Exchange, type Session } from "./session.js";

/** Makes the exchange for a request. `judge` gets the stream's own ending, and adds what the answer said. */
export type Semantics = (request: Request) => Exchange & { judge(ending: Ending): Outcome };

export function http2HeadersOf(request: Request, method: string, path: string): OutgoingHttpHeaders {
  const { host = "pod", ...headers } = headersOf(request);
  return { ":method": method, ":path": path, ":authority": host, ...headers };
}

export const plainHttp: Semantics = (request) => {
  const { method, path } = requestLineOf(request);
  let [status, details]: [number, Partial<Outcome>] = [0, {}];
  return {
    headers: http2HeadersOf(request, method, path),
    body: request.body,
    onHeaders(headers) {
      if (status) return;
      [status, details] = [Number(headers[":status"]), { pod: podOf(request, headers), location: headers.location }];
    },
    judge: (ending) => ({
      ...details,
      ...(status && !isOk(status, request.user?.ok) ? { kind: "bad-status", status: String(status) } : ending),
    }),
  };
};

export function http2Client(dialect: Dialect, semantics: Semantics): RequestClient {
  function begin(session: Session, request: Request): ReturnType<RequestClient["hold"]> {
    const exchange = semantics(request);
    const call = session.call(exchange);
    let isLate = false;
    const deadline = setTimeout(() => {
      isLate = true;
      session.close();
    }, timeoutMsOf(request));
    const outcome = call.ended.then((ending): Outcome => {
      clearTimeout(deadline);
      return { ...session.line.ports(), ...exchange.judge(isLate ? { kind: "broken", code: "TIMEOUT" } : ending) };
    });
    return { outcome, complete: () => call.complete() };
  }

  function keptAlive(origin: string): Link {
    let session: Session | undefined;
    let idle: NodeJS.Timeout | undefined;
    function close(): void {
      clearTimeout(idle);
      session?.close();
    }
    return {
      async send(request) {
        clearTimeout(idle);
        if (session?.isSpent()) close();
        if (!session || session.isSpent()) session = openSession(dial(origin, dialect, "h2"));
        const outcome = await begin(session, request).outcome;
        idle = setTimeout(close, IDLE_MS).unref();
        return outcome;
      },
      close,
    };
  }

  return {
    keptAlive,
    fresh: (origin) => (request) => {
      const link = keptAlive(origin);
      return link.send(request).finally(() => link.close());
    },
    over(socket) {
      const session = openSession(lineOver(socket, dialect.tls, "h2"));
      return { ...session, send: (request) => begin(session, request).outcome };
    },
    hold(socket, kind, request) {
      const session = openSession(lineOver(socket, dialect.tls, "h2"), { isHeld: kind !== "slow" });
      const { outcome, complete } = begin(session, request);
      return { outcome: outcome.finally(() => session.close()), complete };
    },
  };
}
