import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { PROTOCOLS } from "../../../../model/protocols.js";
import { errorOf } from "../client.js";
import { http1Client } from "./client.js";

const http1 = http1Client({});
const request = { id: "t1.1.1", workMs: 0, body: Buffer.from("{}") };

async function serve(onRequest: (socket: Socket, count: number) => void) {
  let requests = 0;
  const server = createServer((socket) => {
    socket.on("error", () => undefined);
    socket.on("data", (data) => data.includes("POST ") && onRequest(socket, ++requests));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const link = http1.keptAlive(`127.0.0.1:${server.address().port}`);
  onTestFinished(() => {
    link.close();
    server.close();
  });
  return { server, link, requests: () => requests };
}

const OK = "HTTP/1.1 200 OK\r\nx-pod: a\r\ncontent-length: 2\r\n\r\nok";

test.each([
  ["a whole 200", (socket) => socket.write(OK), undefined],
  ["a 200 after a 103", (socket) => socket.write(`HTTP/1.1 103 Early Hints\r\n\r\n${OK}`), undefined],
  ["a 502", (socket) => socket.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 0\r\n\r\n"), "502"],
  ["a redirect", (socket) => socket.end("HTTP/1.1 302 Found\r\nlocation: /\r\ncontent-length: 0\r\n\r\n"), "302"],
  ["a cut 502", (socket) => socket.end("HTTP/1.1 502 Bad Gateway\r\ncontent-length: 9\r\n\r\nno"), "502"],
  ["a close with no answer", (socket) => socket.end(), "CLOSED"],
  ["a reset", (socket) => socket.resetAndDestroy(), "ECONNRESET"],
  ["a cut body", (socket) => socket.end(OK.slice(0, -1)), "TRUNCATED"],
  [
    "a cut chunked body with Connection: close",
    (socket) => socket.end("HTTP/1.1 200 OK\r\nconnection: close\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\n"),
    "TRUNCATED",
  ],
])("names %s", async (_, answer, error) => {
  const { link } = await serve(answer);
  const outcome = await link.send(request);
  expect(errorOf(outcome)).toBe(error);
  // The analysis has only the recorded name to tell a status from a broken connection.
  expect(outcome.kind === "bad-status").toBe(PROTOCOLS.http1.isStatus(error ?? ""));
});

test("names a refused connection, and the port that it came from", async () => {
  const { server, link } = await serve(() => undefined);
  await once(server.close(), "close");
  expect(await link.send(request)).toEqual({ kind: "broken", code: "ECONNREFUSED", failedPort: expect.any(Number) });
});

test("never sends a request again when a kept-alive connection dies under it", async () => {
  const { link, requests } = await serve((socket, count) => (count === 2 ? socket.end() : socket.write(OK)));
  const [first, second] = [await link.send(request), await link.send(request)];
  expect(first).toEqual({ kind: "ok", pod: "a", localPort: expect.any(Number) });
  expect(second).toEqual({ kind: "broken", code: "CLOSED", localPort: first.localPort });
  expect(requests()).toBe(2);
});

test("`fresh` opens a connection for every request, also to a server that would keep it", async () => {
  const sockets: Socket[] = [];
  const ports: unknown[] = [];
  const { server } = await serve((socket, count) => {
    sockets.push(socket);
    ports.push(socket.remotePort);
    if (count === 3) socket.end();
    else socket.write(OK);
  });
  const link = { send: http1.fresh(`127.0.0.1:${server.address().port}`) };
  const answers = [];
  for (let count = 0; count < 4; count++) answers.push(await link.send(request));
  expect(answers.map(errorOf)).toEqual([undefined, undefined, "CLOSED", undefined]);
  expect(answers.map(({ localPort }) => localPort)).toEqual(ports);
  expect(new Set(sockets).size).toBe(4);

  await once(server.close(), "close");
  expect(await link.send(request)).toEqual({ kind: "broken", code: "ECONNREFUSED", failedPort: expect.any(Number) });
});

test("`fresh` lets no request wait for another", async () => {
  const waiting: Socket[] = [];
  const { server } = await serve((socket, count) => {
    if (count === 1) socket.write(OK);
    else if (waiting.push(socket) === 3) for (const it of waiting) it.write(OK);
  });
  const link = { send: http1.fresh(`127.0.0.1:${server.address().port}`) };
  await link.send(request);
  const answers = await Promise.all([link.send(request), link.send(request), link.send(request)]);
  expect(new Set(answers.map(({ localPort }) => localPort))).toHaveProperty("size", 3);
  expect(answers.filter(errorOf)).toEqual([]);
});

test.each([
  ["no length", "HTTP/1.1 200 OK\r\n\r\nrow 1\n", { request: 1, bytes: 6 }],
  [
    "no length before nginx gave it one",
    "HTTP/1.1 200 OK\r\nx-unframed: 1\r\ncontent-length: 2\r\n\r\nok",
    { request: 1, bytes: 2 },
  ],
  ["a length", OK, undefined],
  ["chunks", "HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n2\r\nok\r\n0\r\n\r\n", undefined],
  ["no body by its status", "HTTP/1.1 204 No Content\r\n\r\n", undefined],
])("measures an answer of the user's only if it has no length: %s", async (_, answer, unframed) => {
  const { link } = await serve((socket) => socket.end(answer));
  const user = { method: "POST", path: "/", headers: {}, index: 1 };
  expect(await link.send({ ...request, user })).toMatchObject({ kind: "ok", unframed });
});
