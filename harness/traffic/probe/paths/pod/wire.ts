/** One connection straight to a pod, which is never opened again. */
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { Duplex } from "node:stream";
import { Client } from "undici";
import type { HoldKind } from "../../../../record/entries.js";
import { send, type Answer, type Request } from "../../protocols/http1.js";

const CONNECT_MS = 2000;
// Longer than any trial, so that it is the pod that closes the connection.
const IDLE_MS = 86_400_000;
const BODY = Buffer.from("{}");

/** Undefined unless the pod accepts it. */
export async function connectTo(origin: string): Promise<Socket | undefined> {
  const { hostname, port } = new URL(`tcp://${origin}`);
  const socket = connect({ host: hostname.replace(/^\[|\]$/g, ""), port: Number(port), noDelay: true });
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(CONNECT_MS) });
    return socket.on("error", () => undefined);
  } catch {
    return void socket.on("error", () => undefined).destroy();
  }
}

export function clientOn(wire: Duplex): Client {
  return new Client("http://pod", {
    ...{ keepAliveTimeout: IDLE_MS, keepAliveMaxTimeout: IDLE_MS, keepAliveTimeoutThreshold: 0 },
    connect(_, done) {
      queueMicrotask(() =>
        wire.destroyed ? done(Object.assign(new Error(), { code: "CLOSED" }), null) : done(null, wire as Socket),
      );
    },
  });
}

export interface Held {
  answer: Promise<Answer>;
  /** Sends what was kept back. */
  complete(): void;
}

/** Sends a request but for its end: the blank line after its head, or the last byte of its body. */
export function hold(socket: Socket, kind: HoldKind, request: Request): Held {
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

  const client = clientOn(wire);
  const body = kind === "body" && !request.body?.length ? BODY : request.body;
  return {
    // Go waits for a body that its handler does not read only if the connection is to be kept.
    answer: send(client, { ...request, body }, { close: false }).finally(() => client.destroy()),
    complete: () => void (keptBack && socket.write(keptBack)),
  };
}
