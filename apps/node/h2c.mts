// The sample server for HTTP/2 with no TLS. /work?ms=N answers after N milliseconds, and any other path at once.
import { createServer, type ServerHttp2Session } from "node:http2";
import { Server, type AddressInfo } from "node:net";
import { exit, lameDuckMs, log, podUid, port, stopOnSignal } from "./sample.mjs";

let status = 200;
const sessions = new Set<ServerHttp2Session>();

const server = createServer((request, response) => {
  const [path, query] = request.url.split("?");
  if (path === "/work") log("request", { id: request.headers["x-request-id"] });
  const ownStatus = status;
  const answer = (): void => void response.writeHead(ownStatus, { "x-pod": podUid }).end(`${ownStatus}\n`);
  request.resume().once("end", () => setTimeout(answer, Number(new URLSearchParams(query).get("ms"))));
});
server.on("session", (session) => sessions.add(session.once("close", () => sessions.delete(session))));

// Node 20's own close() does just this. It sends no GOAWAY, so clients go on using their connections.
function close(): void {
  Server.prototype.close.call(server, exit);
  log("stopped-listening");
}

function finish(): void {
  close();
  for (const session of sessions) session.close();
}

function reject(): void {
  status = 503;
  setTimeout(finish, lameDuckMs);
}

const onListening = stopOnSignal({ close, finish, reject });
server.listen(port, () => onListening((server.address() as AddressInfo).port));
