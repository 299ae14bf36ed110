/** Requests on a socket that the caller has opened to a pod. No other socket is ever opened in its place. */
import type { Socket } from "node:net";
import { Duplex } from "node:stream";
import { Client as UndiciClient } from "undici";
import type { Link, RequestClient } from "../client.js";
import { send } from "./send.js";

// This is longer than any trial, so that it is the pod that closes the connection.
const IDLE_MS = 86_400_000;
const BODY = Buffer.from("{}");

export function over(wire: Duplex, options?: { close: boolean }): Link {
  const client = new UndiciClient("http://pod", {
    keepAliveTimeout: IDLE_MS,
    keepAliveMaxTimeout: IDLE_MS,
    keepAliveTimeoutThreshold: 0,
    connect(_, done) {
      queueMicrotask(() =>
        wire.destroyed ? done(Object.assign(new Error(), { code: "CLOSED" }), null) : done(null, wire as Socket),
      );
    },
  });
  return { send: (request) => send(client, request, options), close: () => void client.destroy() };
}

/** The end that is kept back is the blank line after the head, or the last byte of the body. */
export const hold: RequestClient["hold"] = (socket, kind, request) => {
  let keptBack: Buffer | undefined;
  const wire = new Duplex({
    allowHalfOpen: false,
    read: () => void socket.resume(),
    // undici writes a head and its body at once.
    writev(chunks, done) {
      const bytes = Buffer.concat(chunks.map(({ chunk }) => chunk as Buffer));
      const end = { head: bytes.indexOf("\r\n\r\n") + 2, body: bytes.length - 1, slow: bytes.length }[kind];
      socket.write(bytes.subarray(0, end));
      keptBack = bytes.subarray(end);
      done();
    },
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });
  socket.on("data", (chunk) => void (wire.push(chunk) || socket.pause()));
  socket.on("end", () => wire.push(null)).on("error", (error) => wire.destroy(error));

  // Go waits for a body that its handler does not read only if the connection is to be kept.
  const link = over(wire, { close: false });
  const body = kind === "body" && !request.body?.length ? BODY : request.body;
  return {
    outcome: link.send({ ...request, body }).finally(() => link.close()),
    complete: () => void (keptBack && socket.write(keptBack)),
  };
};
