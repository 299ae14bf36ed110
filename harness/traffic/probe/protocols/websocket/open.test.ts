import { createServer } from "node:http";
import getPort from "get-port";
import { expect, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { sleep } from "../../../../basics/wait.js";
import { listen, nameOf, openStream, sample, userRequest } from "../../../testing/loopback.js";
import { clientOf } from "../clients.js";

const DIALECT = { protocol: "websocket" };

function serve(onSocket, options = {}) {
  const server = createServer();
  new WebSocketServer({ server, ...options }).on("connection", onSocket);
  return listen(server);
}

test.each([
  [1000, "ok", "1000"],
  [1001, "ok", "1001"],
  [1012, "ok", "1012"],
  [undefined, "ok", "1005"],
  [1011, "bad-status", "1011"],
  [4000, "bad-status", "4000"],
  ["no frame", "broken", "1006"],
])("a close with %s is %s, by the name %s", async (code, kind, name) => {
  const origin = await serve((socket) =>
    socket.once("ping", () => setTimeout(() => (code === "no frame" ? socket.terminate() : socket.close(code)), 50)),
  );
  const outcome = await openStream(DIALECT, origin).outcome;
  expect([outcome.kind, nameOf(outcome)]).toEqual([kind, name]);
});

test("a clean close before any sign of life turns the client away", async () => {
  const origin = await serve((socket) => socket.close(1012), { autoPong: false });
  expect(await openStream(DIALECT, origin).outcome).toMatchObject({ kind: "turned-away", notLost: "1012" });
});

test("silence is a loss, and with a message a pong does not end it", async () => {
  const origin = await serve((socket) => {
    socket.once("message", (data) => socket.send(data));
    const timer = setInterval(() => socket.pong(), 50);
    socket.once("close", () => clearInterval(timer));
  });
  const stream = openStream({ ...DIALECT, silenceSeconds: 0.3 }, origin, userRequest({ body: "hello" }));
  await stream.opened;
  expect(await stream.ended).toBe("SILENCE");
});

test("a visit sends its path, headers and subprotocol, and leaves with a close frame", async () => {
  const seen = [];
  const origin = await serve((socket, { url, headers }) =>
    socket.once("close", (code) => seen.push(url, headers.host, socket.protocol, code)),
  );
  const request = userRequest({ path: "/chat?room=1", headers: { host: "shop", "sec-websocket-protocol": "v2, v1" } });
  expect(await clientOf(DIALECT).fresh(origin)(request)).toMatchObject({ kind: "ok", localPort: expect.any(Number) });
  await vi.waitUntil(() => seen.length > 0);
  expect(seen).toEqual(["/chat?room=1", "shop", "v2", 1000]);
});

test("a plain answer, a close and a closed port each have their name", async () => {
  const plain = await listen(createServer((_, response) => response.end()));
  const closing = await listen(createServer().on("upgrade", (_, socket) => socket.end()));
  const ends = [plain, closing, `127.0.0.1:${await getPort()}`].map((origin) => openStream(DIALECT, origin).ended);
  expect(await Promise.all(ends)).toEqual(["200", "CLOSED", "ECONNREFUSED"]);
});

test.each([
  ["finish", "1001"],
  ["reject", "1011"],
  ["exit", "1006"],
  ["close", undefined],
])("a WebSocket at a server that does %s on SIGTERM ends as %s", async (onSignal, ending) => {
  const app = await sample("websocket", { ON_SIGNAL: onSignal });
  const stream = openStream(DIALECT, app.origin, { id: "t1.1.1", workMs: 0, body: undefined });
  expect(await stream.opened).toBe("a");
  app.kill("SIGTERM");
  expect(await (ending ? stream.ended : Promise.race([stream.ended, sleep(1000)]))).toBe(ending);
  if (!ending) stream.leave();
  expect((await app.ended).exitCode).toBe(0);
});
