// The sample server. ON_SIGNAL chooses how it shuts down: none, exit, close, bare-close, drain, finish or reject.
//   /ready, /live   for the kubelet's probes
//   /               answers at once
//   /work?ms=N      answers after N milliseconds, and reads the request's body only then
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { Server, type AddressInfo, type Socket } from "node:net";
import { exit, lameDuckMs, log, onSignal, podUid, port, stopOnSignal } from "./sample.mjs";

// A connection that is in use has had its next request by then.
const IDLE_FOR_GOOD_MS = 3000;

let draining = false;

function answer(response: ServerResponse, status: number): void {
  // Only the server can move a kept-alive connection off this pod.
  if (draining) response.setHeader("connection", "close");
  response.statusCode = status;
  response.setHeader("x-pod", podUid).end(`${status}\n`);
}

function handle(request: IncomingMessage, response: ServerResponse): void {
  const [path, query] = (request.url ?? "").split("?");
  if (path === "/live" || path === "/") return answer(response, 200);
  if (path === "/ready") return answer(response, draining ? 503 : 200);
  if (path !== "/work") {
    log("not-found", { path });
    return answer(response, 404);
  }
  log("request", { id: request.headers["x-request-id"] });
  const status = draining && onSignal === "reject" ? 503 : 200;
  const ms = status === 503 ? 0 : Number(new URLSearchParams(query).get("ms"));
  setTimeout(() => request.once("end", () => answer(response, status)).resume(), ms);
}

// Longer than any client's idle time, so that it is always the client that closes an idle connection.
const server = createServer({ keepAliveTimeout: 65_000 }, handle);

const sockets = new Set<Socket>();
server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));

function close(): void {
  server.close(exit);
  server.closeIdleConnections();
  log("stopped-listening");
}

// Node does not count a connection as idle until it has had a request. Traefik can open one and never use it.
function closeUnused(): void {
  for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
}

function drain(): void {
  draining = true;
  setTimeout(close, lameDuckMs);
  setTimeout(closeUnused, lameDuckMs + IDLE_FOR_GOOD_MS);
}

function finish(): void {
  draining = true;
  // The HTTP server's own close() would drop idle connections too, just as a client may be writing to one.
  Server.prototype.close.call(server, exit);
  log("stopped-listening");
  setTimeout(() => server.closeIdleConnections(), IDLE_FOR_GOOD_MS);
  setTimeout(closeUnused, IDLE_FOR_GOOD_MS);
}

const bareClose = (): void => void server.close(exit);
const onListening = stopOnSignal({ close, "bare-close": bareClose, drain, finish, reject: drain });
server.listen(port, () => onListening((server.address() as AddressInfo).port));
