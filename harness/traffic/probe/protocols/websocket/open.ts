import WebSocket from "ws";
import { NO_CLOSE_FRAME, USUAL_SILENCE_SECONDS, type Dialect } from "../../../../model/protocols.js";
import { headersOf, podOf, type Ending, type Opener } from "../client.js";
import { openerOf, type Speak } from "../lasting.js";

const SEND_EVERY_MS = 1000;
/** Normal, going away, a close frame with no code, and a restart. */
const CLEAN_CODES = [1000, 1001, 1005, 1012];

function endingOf(code: string): Ending {
  if (CLEAN_CODES.includes(Number(code))) return { kind: "ok", notLost: code };
  return code === NO_CLOSE_FRAME ? { kind: "broken", code } : { kind: "bad-status", status: code };
}

const speak: Speak = (life, request, origin) => {
  const { line } = life;
  const { "sec-websocket-protocol": offered, ...headers } = headersOf(request);
  const { path = "/", body: message } = request.user ?? {};
  const subprotocols = offered?.split(",").map((it) => it.trim()) ?? [];
  const url = `ws://${origin.includes("//") ? new URL(origin).host : origin}${path}`;
  const socket = new WebSocket(url, subprotocols, {
    headers,
    perMessageDeflate: false,
    createConnection: () => line.socket,
  });
  let sending: NodeJS.Timeout | undefined;
  const send = (): void => (message === undefined ? socket.ping() : socket.send(message));

  socket.on("upgrade", (response) => life.accept(podOf(request, response.headers)));
  socket.on("unexpected-response", (_, { statusCode, headers }) => {
    life.accept(podOf(request, headers));
    life.end({ kind: "bad-status", status: String(statusCode), location: headers.location });
  });
  socket.on("open", () => {
    sending = setInterval(send, SEND_EVERY_MS);
    send();
  });
  // The library answers pings by itself, so a pong says nothing about the code that is to answer the message.
  for (const event of message === undefined ? ["message", "pong"] : ["message"]) socket.on(event, () => life.beat());
  socket.on("error", ({ code }: NodeJS.ErrnoException) => {
    const isOfConnection = code !== undefined && !/^(HPE|WS_ERR)_/.test(code);
    life.end({ kind: "broken", code: isOfConnection ? line.failure() : (code ?? "BAD_HANDSHAKE") });
  });
  socket.on("close", (code) => life.end(endingOf(String(code))));
  return () => {
    clearInterval(sending);
    socket.close(1000);
  };
};

export const websocketOpener = (dialect: Dialect): Opener =>
  openerOf({ ...dialect, silenceSeconds: dialect.silenceSeconds ?? USUAL_SILENCE_SECONDS }, "http/1.1", speak);
