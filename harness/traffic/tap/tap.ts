/**
 * A SOCKS5 proxy between Traefik and the pods, which reports each request that Traefik writes. Go sends a request with
 * no body again when a kept-alive connection breaks, and Traefik's log does not show that. Each of Traefik's
 * connections stays one connection to the pod, and ends as that one does.
 */
import { once } from "node:events";
import { connect, createServer, type Server, type Socket } from "node:net";

export const TAP_PORT = 1080;

const [VERSION, IPV4, IPV6] = [5, 1, 4];
const [GRANTED, REFUSED] = [0, 5];
const replyOf = (code: number): Buffer => Buffer.from([VERSION, code, 0, IPV4, 0, 0, 0, 0, 0, 0]);

const ID_HEADER = /\r\nx-request-id: ([\w.-]{1,64})\r/gi;
const LONGEST_HEADER = 82;

/** Returns a function that takes a connection's bytes in pieces, and returns the ids that each piece completes. */
export function createIdScanner(): (piece: Buffer) => string[] {
  let rest = "";
  return (piece) => {
    const text = rest + piece.toString("latin1");
    const matches = [...text.matchAll(ID_HEADER)];
    rest = text.slice(Math.max(text.length - LONGEST_HEADER, (matches.at(-1)?.index ?? -1) + 1));
    return matches.map(([, id = ""]) => id);
  };
}

/** Traefik sends to endpoints, which are addresses and never names. */
function targetOf(request: Buffer): { host: string; port: number } {
  const bytes = request.subarray(4, -2);
  const host = request[3] === IPV6 ? bytes.toString("hex").replace(/.{4}(?!$)/g, "$&:") : bytes.join(".");
  return { host, port: request.readUInt16BE(request.length - 2) };
}

async function relay(client: Socket, onRequest: (id: string) => void): Promise<void> {
  // Go writes each message of the handshake at once, and waits for the reply.
  await once(client, "data");
  client.write(Buffer.from([VERSION, 0]));
  const [request] = (await once(client, "data")) as [Buffer];
  const pod = connect({ ...targetOf(request), allowHalfOpen: true, noDelay: true });
  client.once("close", () => pod.destroy());
  try {
    await once(pod, "connect");
  } catch {
    return void client.end(replyOf(REFUSED));
  }
  const idsIn = createIdScanner();
  pod.on("error", () => client.resetAndDestroy());
  client.write(replyOf(GRANTED));
  client.on("data", (piece: Buffer) => idsIn(piece).forEach((id) => onRequest(id)));
  client.pipe(pod).pipe(client);
}

export function createTap(onRequest: (id: string) => void): Server {
  return createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    client.on("error", () => client.destroy());
    // Traefik never closes only its own half.
    client.once("end", () => client.destroy());
    relay(client, onRequest).catch(() => client.destroy());
  });
}
