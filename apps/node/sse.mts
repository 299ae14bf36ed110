// The sample server of server-sent events. An event's id counts the ticks of the clock, so every pod has the same events.
// With IGNORES_LAST_EVENT_ID set, each stream begins with the present event.
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { exit, log, podUid, port, stopOnSignal } from "./sample.mjs";

const TICK_MS = 250;
const MOST_KEPT = 1000;
const present = (): number => Math.floor(Date.now() / TICK_MS);

/** Each open stream, with the id of its last event. */
const streams = new Map<ServerResponse, number>();
let endStream: ((response: ServerResponse) => void) | undefined;

function catchUp(response: ServerResponse, lastId: number): void {
  while (lastId < present()) response.write(`id: ${++lastId}\ndata: tick\n\n`);
  streams.set(response, lastId);
}
setInterval(() => streams.forEach((lastId, response) => catchUp(response, lastId)), TICK_MS);

const server = createServer(({ url, headers }, response) => {
  if (url !== "/") return void response.end();
  log("request", { id: headers["x-request-id"] });
  response.writeHead(200, { "content-type": "text/event-stream", "x-pod": podUid }).flushHeaders();
  if (endStream) return endStream(response);
  const given = process.env.IGNORES_LAST_EVENT_ID ? NaN : Number(headers["last-event-id"]);
  catchUp(response, Math.max(given || present() - 1, present() - MOST_KEPT));
  response.once("close", () => streams.delete(response));
});

// This waits for every answer to end, which these never do.
function close(): void {
  server.close(exit);
  log("stopped-listening");
}

function closeAnd(end: (response: ServerResponse) => void): void {
  close();
  endStream = end;
  for (const response of streams.keys()) end(response);
  streams.clear();
  // A gateway keeps its connection when the answer has ended, and can open one that it never uses.
  setTimeout(() => server.closeAllConnections(), 1000);
}

const onListening = stopOnSignal({
  close,
  finish: () => closeAnd((response) => response.end()),
  reject: () => closeAnd((response) => response.destroy()),
});
server.listen(port, () => onListening((server.address() as AddressInfo).port));
