import { promisify } from "node:util";
import { Server, ServerCredentials } from "@grpc/grpc-js";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { sleep } from "../../../../basics/wait.js";
import { nameOf, openStream, sample, serveHttp2, userRequest } from "../../../testing/loopback.js";
import { tryHolding } from "../../paths/each-pod/try-holding.js";
import { requestClientOf } from "../clients.js";

const client = requestClientOf({ protocol: "grpc" });
const GRPC = { ":status": 200, "content-type": "application/grpc" };
const SERVING = Buffer.from([0, 0, 0, 0, 2, 8, 1]);
const HEALTH = { method: "POST", path: "/grpc.health.v1.Health/Check" };
const STREAMING = { protocol: "grpc", isStreaming: true, grpcMethod: "drainlab.Sample/Follow" };
const OF_SAMPLE = { id: "t1.1.1", workMs: 0, body: undefined };

function answer(stream, status: number, ...chunks: Buffer[]) {
  stream.respond(GRPC, { waitForTrailers: true });
  stream.once("wantTrailers", () => stream.sendTrailers({ "grpc-status": status }));
  chunks.forEach((chunk, index) => setTimeout(() => stream.write(chunk), index * 30));
  setTimeout(() => stream.end(), chunks.length * 30);
}

test("the health check is five zero bytes, and its answer may span chunks", async () => {
  const seen = [];
  const origin = await serveHttp2((stream, headers) =>
    stream.once(
      "data",
      (body) => (seen.push(headers, body), answer(stream, 0, SERVING.subarray(0, 3), SERVING.subarray(3))),
    ),
  );
  const outcome = await client.fresh(origin)({ ...userRequest(HEALTH, ""), id: "check" });
  expect(outcome).toMatchObject({ kind: "ok", reply: Buffer.from([8, 1]) });
  expect(seen).toMatchObject([
    { ":path": HEALTH.path, "content-type": "application/grpc", te: "trailers" },
    Buffer.alloc(5),
  ]);
});

test.each([
  ["in the trailers", "UNAVAILABLE", (stream) => answer(stream, 14, SERVING)],
  ["in the head", "UNIMPLEMENTED", (stream) => stream.respond({ ...GRPC, "grpc-status": 12 }, { endStream: true })],
  ["unknown", "UNKNOWN", (stream) => answer(stream, 99)],
  ["missing", "NO_STATUS", (stream) => (stream.respond(GRPC), stream.end(SERVING))],
  ["a proxy's", "502", (stream) => (stream.respond({ ":status": 502 }), stream.end("Bad Gateway"))],
  ["a web page's", "WRONG_CONTENT_TYPE", (stream) => (stream.respond({ ":status": 200 }), stream.end("hello"))],
  [
    "cut off by a reset",
    "RST_INTERNAL_ERROR",
    (stream) => (stream.respond(GRPC), stream.write(SERVING, () => stream.destroy(new Error()))),
  ],
])("a status that is %s is the loss %s, of a call and of a stream", async (_, error, act) => {
  const origin = await serveHttp2(act);
  expect(nameOf(await client.fresh(origin)(userRequest(HEALTH, "")))).toBe(error);
  expect(await openStream(STREAMING, origin, userRequest(HEALTH, "")).ended).toBe(error);
});

test("a status that the user counts as a success is one", async () => {
  const origin = await serveHttp2((stream) => answer(stream, 5));
  expect(nameOf(await client.fresh(origin)(userRequest({ ...HEALTH, ok: [0, 5] }, "")))).toBe("ok");
});

describe("@grpc/grpc-js", () => {
  test("lets a call be held", async () => {
    const { origin } = await sample("grpc");
    const user = { ...userRequest({ method: "POST", path: "/drainlab.Sample/Work", message: "" }).user, workMs: 0 };
    expect(await tryHolding(client, origin, user)).toEqual({ kind: "body", isSerial: false });
  });

  test("tryShutdown finishes a unary call, and waits for a stream until it is killed", async () => {
    const app = await sample("grpc", { ON_SIGNAL: "close" });
    const stream = openStream(STREAMING, app.origin, OF_SAMPLE);
    const call = client.fresh(app.origin)({ ...OF_SAMPLE, workMs: 1000 });
    expect(await stream.opened).toBe("a");
    await vi.waitUntil(() => app.lines.length > 2);
    app.kill("SIGTERM");
    expect(await call).toMatchObject({ kind: "ok", pod: "a" });
    expect(await Promise.race([stream.ended, app.ended, sleep(500)])).toBeUndefined();
    app.kill("SIGKILL");
    expect(await stream.ended).toBe("TRUNCATED");
  });

  test("forceShutdown cuts a stream, which is a loss", async () => {
    const server = new Server();
    const same = (bytes) => bytes;
    const path = `/${STREAMING.grpcMethod}`;
    server.register(path, (call) => call.write(Buffer.alloc(0)), same, same, "serverStream");
    const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", ServerCredentials.createInsecure());
    onTestFinished(() => server.forceShutdown());
    const stream = openStream(STREAMING, `127.0.0.1:${port}`, OF_SAMPLE);
    await stream.opened;
    server.forceShutdown();
    expect(await stream.outcome).toMatchObject({ kind: "broken", code: "GOAWAY_CANCEL" });
  });

  test.each([
    ["finish", "OK"],
    ["reject", "UNAVAILABLE"],
    ["exit", "TRUNCATED"],
  ])("a stream at a server that does %s on SIGTERM ends as %s", async (onSignal, ending) => {
    const app = await sample("grpc", { ON_SIGNAL: onSignal });
    const stream = openStream(STREAMING, app.origin, OF_SAMPLE);
    await stream.opened;
    app.kill("SIGTERM");
    expect(await stream.ended).toBe(ending);
    expect((await app.ended).exitCode).toBe(0);
  });
});
