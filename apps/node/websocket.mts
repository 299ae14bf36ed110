// The sample WebSocket server. It echoes each message, and answers any plain request with 200.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { WebSocketServer } from "ws";
import { exit, log, podUid, port, stopOnSignal } from "./sample.mjs";

const [GOING_AWAY, INTERNAL_ERROR] = [1001, 1011];

const server = createServer((_, response) => response.end());
const sockets = new WebSocketServer({ server });
let closeCode: number | undefined;

sockets.on("headers", (headers, request) => {
  log("request", { id: request.headers["x-request-id"] });
  headers.push(`x-pod: ${podUid}`);
});
sockets.on("connection", (socket) => {
  socket.on("error", () => socket.terminate());
  socket.on("message", (data, isBinary) => socket.send(data, { binary: isBinary }));
  if (closeCode) socket.close(closeCode);
});

// The HTTP server has handed its WebSockets over, so it waits for them and never closes them.
function close(): void {
  server.close(exit);
  log("stopped-listening");
}

function closeWith(code: number): void {
  close();
  closeCode = code;
  for (const socket of sockets.clients) socket.close(code);
}

const onListening = stopOnSignal({
  close,
  finish: () => closeWith(GOING_AWAY),
  reject: () => closeWith(INTERNAL_ERROR),
});
server.listen(port, () => onListening((server.address() as AddressInfo).port));
