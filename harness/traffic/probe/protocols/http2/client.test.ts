import { once } from "node:events";
import { createServer as createHttp1 } from "node:http";
import { constants } from "node:http2";
import { connect, createServer as createTcp } from "node:net";
import fc from "fast-check";
import getPort from "get-port";
import { expect, onTestFinished, test, vi } from "vitest";
import { sleep } from "../../../../basics/wait.js";
import { listen, nameOf, sample, serveHttp2, userRequest } from "../../../testing/loopback.js";
import { tryHolding } from "../../paths/each-pod/try-holding.js";
import { requestClientOf } from "../clients.js";
import { createFrameScanner } from "./frames.js";

const client = requestClientOf({ protocol: "h2c" });
const send = async (origin: string, request = userRequest()) => nameOf(await client.fresh(origin)(request));
const answer = (stream) => (stream.respond({ ":status": 200 }), stream.end("ok"));

function frame(type: number, flags: number, stream: number, payload = Buffer.alloc(0)) {
  const head = Buffer.alloc(9);
  head.writeUIntBE(payload.length, 0, 3);
  head.set([type, flags], 3);
  head.writeUInt32BE(stream, 5);
  return Buffer.concat([head, payload]);
}

function goaway(lastStream: number, code = 0) {
  const payload = Buffer.alloc(8);
  payload.writeUInt32BE(lastStream);
  payload.writeUInt32BE(code, 4);
  return frame(7, 0, 0, payload);
}

/** A server that sends its settings and these frames once the first request is there, and then closes. */
const serveFrames = (...frames: Buffer[]) =>
  listen(
    createTcp((socket) =>
      socket.once("data", () => setTimeout(() => socket.end(Buffer.concat([frame(4, 0, 0), ...frames])), 100)),
    ),
  );

test("an answer has its status, its pod and the probe's port, and the request its authority", async () => {
  const seen = [];
  const origin = await serveHttp2((stream, headers) => {
    seen.push(headers);
    stream.respond({ ":status": headers[":path"] === "/" ? 200 : 503 }, { endStream: true });
  });
  expect(await client.fresh(origin)(userRequest())).toMatchObject({
    kind: "ok",
    pod: "any",
    localPort: expect.any(Number),
  });
  expect(await send(origin, userRequest({ path: "/busy" }))).toBe("503");
  expect(seen[0]).toMatchObject({ ":authority": "shop", "x-request-id": "t1.1.1" });
});

test("a request that was accepted before a graceful GOAWAY is answered", async () => {
  const origin = await serveHttp2((stream) => (stream.session.close(), setTimeout(answer, 100, stream)));
  expect(await send(origin)).toBe("ok");
});

test("a request above GOAWAY's last stream is turned away, and is no loss", async () => {
  const outcome = await client.fresh(await serveFrames(goaway(0)))(userRequest());
  expect(outcome).toMatchObject({ kind: "turned-away", notLost: "REFUSED_STREAM" });
});

test("of two GOAWAYs the latest counts", async () => {
  expect(await send(await serveFrames(goaway(2 ** 31 - 1), goaway(0)))).toBe("REFUSED_STREAM");
  expect(await send(await serveFrames(goaway(2 ** 31 - 1), goaway(1)))).toBe("CLOSED");
});

test("after a GOAWAY, the next request takes a new connection", async () => {
  const origin = await serveHttp2((stream) => (stream.session.close(), answer(stream)));
  const link = client.keptAlive(origin);
  onTestFinished(link.close);
  const [first, second] = [await link.send(userRequest()), await link.send(userRequest())];
  expect([first.kind, second.kind]).toEqual(["ok", "ok"]);
  expect(second.localPort).not.toBe(first.localPort);
});

test.each([
  ["a close before the head", "CLOSED", (_, socket) => socket.end()],
  ["a reset before the head", "ECONNRESET", (_, socket) => socket.resetAndDestroy()],
  [
    "a close in the body",
    "TRUNCATED",
    (stream, socket) => (stream.respond(), stream.write("half", () => socket.end())),
  ],
  [
    "a reset with NO_ERROR in the body",
    "RST_NO_ERROR",
    (stream, socket) => (stream.respond(), stream.write("half", () => socket.write(frame(3, 0, 1, Buffer.alloc(4))))),
  ],
  ["a refusal with no GOAWAY", "RST_REFUSED_STREAM", (stream) => stream.close(constants.NGHTTP2_REFUSED_STREAM)],
  ["a reset with an error", "RST_INTERNAL_ERROR", (stream) => stream.close(constants.NGHTTP2_INTERNAL_ERROR)],
  ["a GOAWAY with an error", "GOAWAY_INTERNAL_ERROR", (_, socket) => socket.end(goaway(1, 2))],
])("%s is the loss %s", async (_, error, act) => {
  let toClient;
  const backend = await serveHttp2((stream) => act(stream, toClient));
  // A relay lets the test reach the connection, which Node's server keeps to itself.
  const relay = createTcp((socket) => {
    const toServer = connect(Number(backend.split(":")[1]), "127.0.0.1").on("error", () => undefined);
    const later =
      (act) =>
      (...args) =>
        setTimeout(() => act(...args), 50);
    socket.pipe(toServer).pipe(socket);
    toClient = {
      end: later((bytes) => socket.end(bytes)),
      write: later((bytes) => socket.write(bytes)),
      resetAndDestroy: later(() => socket.resetAndDestroy()),
    };
  });
  const outcome = await client.fresh(await listen(relay))(userRequest());
  expect([outcome.kind, nameOf(outcome)]).toEqual(["broken", error]);
});

test("a server that is killed cuts its streams", async () => {
  const app = await sample("h2c");
  const sent = client.fresh(app.origin)({ id: "t1.1.1", workMs: 5000, body: Buffer.from("{}") });
  await vi.waitUntil(() => app.lines.length > 1);
  app.kill("SIGKILL");
  expect(nameOf(await sent)).toMatch(/^(CLOSED|ECONNRESET)$/);
});

test("a closed port refuses, and HTTP/1.1 is told apart", async () => {
  const closed = await client.fresh(`127.0.0.1:${await getPort()}`)(userRequest());
  expect(closed).toMatchObject({ code: "ECONNREFUSED", failedPort: expect.any(Number) });
  expect(await send(await listen(createHttp1()))).toMatch(/^(NOT_HTTP_2|CLOSED|ECONNRESET)$/);
});

test.each([undefined, "{}"])("a request is held at a server that answers at once (body %s)", async (body) => {
  const origin = await serveHttp2(answer);
  const user = { ...userRequest({ method: body ? "POST" : "GET", body }).user, workMs: 0 };
  expect(await tryHolding(client, origin, user)).toEqual({ kind: "body", isSerial: false });
});

test.each([
  ["finish", "ok"],
  ["exit", "TRUNCATED"],
])("a held request at a server that does %s on SIGTERM ends as %s", async (onSignal, ending) => {
  const app = await sample("h2c", { ON_SIGNAL: onSignal });
  const socket = connect(Number(app.origin.split(":")[1]), "127.0.0.1");
  await once(socket, "connect");
  const held = client.hold(socket, "body", userRequest({ path: "/work" }));
  await vi.waitUntil(() => app.lines.length > 1);
  await sleep(200);
  app.kill("SIGTERM");
  await vi.waitUntil(() => app.lines.length > 3);
  held.complete();
  expect(nameOf(await held.outcome)).toBe(ending);
  expect((await app.ended).exitCode).toBe(0);
});

test("a server that only stops listening goes on serving its connections", async () => {
  const app = await sample("h2c", { ON_SIGNAL: "close" });
  const link = client.keptAlive(app.origin);
  onTestFinished(link.close);
  const { localPort } = await link.send(userRequest());
  app.kill("SIGTERM");
  await vi.waitUntil(() => app.lines.some(({ type }) => type === "stopped-listening"));
  expect(await link.send(userRequest())).toMatchObject({ kind: "ok", localPort });
  expect(await send(app.origin)).toBe("ECONNREFUSED");
});

test("the ends of streams are found however the bytes are split, and only in whole frames", () => {
  const frames = fc.array(
    fc.record({ type: fc.nat(9), flags: fc.nat(7), id: fc.nat(99), payload: fc.uint8Array({ maxLength: 30 }) }),
  );
  const property = fc.property(frames, fc.integer({ min: 1, max: 40 }), (all, size) => {
    const bytes = Buffer.concat([
      ...all.map((it) => frame(it.type, it.flags, it.id, Buffer.from(it.payload))),
      frame(0, 1, 1, Buffer.alloc(2)),
    ]);
    const found = [];
    const scan = createFrameScanner((id, how) => found.push([id, how]));
    const cut = bytes.subarray(0, -1);
    for (let at = 0; at < cut.length; at += size) scan(cut.subarray(at, at + size));
    const ends = all.flatMap(({ type, flags, id }) =>
      type === 3 ? [[id, "reset"]] : type < 2 && flags % 2 ? [[id, "ended"]] : [],
    );
    expect(found).toEqual(ends);
  });
  fc.assert(property, { seed: 36 });
});
