import { once } from "node:events";
import { connect, type Socket } from "node:net";

/** Opens a TCP connection, or says why it could not. */
export async function connectTo(host: string, port: number, timeoutMs = 2000): Promise<Socket | "refused" | "silent"> {
  const socket = connect({ host, port, noDelay: true }).on("error", () => undefined);
  try {
    await once(socket, "connect", { signal: AbortSignal.timeout(timeoutMs) });
    return socket;
  } catch (error) {
    socket.destroy();
    return (error as NodeJS.ErrnoException).code === "ECONNREFUSED" ? "refused" : "silent";
  }
}
