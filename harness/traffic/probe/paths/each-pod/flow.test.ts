import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { createServer as createTcpServer, type Socket } from "node:net";
import { describe, expect, test } from "vitest";
import { waitFor } from "../../../../basics/wait.js";
import type { Holding, UserRequest } from "../../../messages.js";
import { createCommands } from "../../commands.js";

const QUICK: UserRequest = { method: "GET", path: "/", headers: { host: "shop" }, workMs: 1, index: 0 };
const SLOW: UserRequest = { ...QUICK, path: "/slow", slow: true, workMs: 3000, index: 1 };
const NO_HOOK = { signalMs: 0, isExact: true, graceMs: 60_000, routeLagMs: 0, isSerial: false };

const atOnce: RequestListener = (_, response) => response.end("ok");
const afterTheBody: RequestListener = (request, response) => request.resume().on("end", () => response.end("ok"));

/** Takes one connection at a time, and closes each after its answer, as gunicorn's default worker does. */
function oneWorker() {
  let turn = Promise.resolve();
  return createTcpServer({ pauseOnConnect: true }, (socket) => {
    socket.on("error", () => undefined);
    turn = turn.then(async () => {
      let head = "";
      socket.on("data", (data) => {
        if ((head += data).includes("\r\n\r\n"))
          socket.end("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
      });
      await new Promise((resolve) => socket.resume().on("close", resolve));
    });
  });
}

async function probeOf(server, { onTestFinished }) {
  const sockets: Socket[] = [];
  await once(server.on("connection", (socket) => sockets.push(socket)).listen(0, "127.0.0.1"), "listening");
  const exit = () => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  };
  onTestFinished(exit);
  const pod = { pod: "a", host: "127.0.0.1", port: server.address().port };
  const entries = [];
  const commands = createCommands({ append: (_subject, _repeat, entry) => entries.push(entry) } as never);
  const until = (find) => waitFor(() => entries.find(find), { timeoutMs: 20_000, intervalMs: 10 });
  return {
    entries,
    sockets,
    exit,
    until,
    tryHolding: (request = QUICK) => commands.tryHolding(`127.0.0.1:${pod.port}`, request),
    start(connection: "fresh" | "keep-alive", holding?: Holding, requests = [QUICK]) {
      const streams = [{ via: "pod", connection } as const];
      const spec = { subject: "t1", repeat: 1, service: "", replicas: 1, rate: 1, holds: true };
      commands.start({ ...spec, streams, requests, holding });
      commands.route("t1", [], { serving: [pod], stopping: [] });
      commands.enter("t1", "disruption");
    },
    holdAnew: (holding: Holding) => commands.holdAnew("t1", holding),
    markStopping: () => commands.route("t1", [], { serving: [], stopping: [pod] }),
    stop: () => commands.stop("t1"),
    /** The last held request, with its end. */
    lastHeld() {
      const held = entries.findLast(({ type }) => type === "held");
      return { ...entries.find(({ type, id }) => type === "end" && id === held.id), ...held };
    },
  };
}

describe.concurrent("how a server lets a request be held", () => {
  test.for([
    ["one that answers before the body", () => createServer(atOnce), { kind: "head" }],
    ["one that waits for the body", () => createServer(afterTheBody), { kind: "body" }],
    [
      "one that waits for it only to keep the connection, as Go does",
      () =>
        createServer((request, response) =>
          (request.headers.connection === "close" ? atOnce : afterTheBody)(request, response),
        ),
      { kind: "body" },
    ],
    ["one with a single worker", oneWorker, { kind: "head", isSerial: true }],
    [
      "one that refuses a GET with a body",
      () =>
        createServer((request, response) => response.writeHead(request.headers["content-length"] ? 400 : 200).end()),
      { kind: "head" },
    ],
    ["one that hangs up", () => createTcpServer((socket) => socket.destroy()), { kind: undefined }],
  ] as const)("%s", async ([, create, method], context) => {
    // The time that the request took at first sets how long an answer is waited for.
    expect(await (await probeOf(create(), context)).tryHolding({ ...QUICK, workMs: 500 })).toMatchObject(method);
  });

  test("the user's own body arrives as it is", async (context) => {
    const bodies: string[] = [];
    const server = createServer(async (request, response) => {
      bodies.push(Buffer.concat(await request.toArray()).toString());
      response.end();
    });
    const probe = await probeOf(server, context);
    await probe.tryHolding({ ...QUICK, method: "POST", body: '{"item":7}' });
    expect(bodies).toEqual(['{"item":7}', '{"item":7}']);
  });
});

describe.concurrent("a request that is held at a stopping pod", () => {
  async function heldAt(server, kind, context, requests?) {
    const probe = await probeOf(server, context);
    probe.start("fresh", { ...NO_HOOK, kind }, requests);
    if (requests) probe.markStopping();
    await waitFor(() => probe.sockets.some(({ bytesRead }) => bytesRead > 0), { timeoutMs: 20_000, intervalMs: 10 });
    probe.markStopping();
    return probe;
  }

  test.for([
    ["head", atOnce],
    ["body", afterTheBody],
  ] as const)("by its %s is completed once the listener has closed, and answered", async ([kind, handler], context) => {
    const server = createServer(handler);
    const probe = await heldAt(server, kind, context);
    server.close();
    await probe.until(({ type }) => type === "held");
    await probe.stop();
    expect(probe.lastHeld()).toMatchObject({ kind, pod: "a", error: undefined, completedAfterMs: expect.any(Number) });
    expect(probe.entries.map(({ type }) => type).filter((type) => /start|listener|end/.test(type))).toEqual([
      "start",
      "listener",
      "end",
    ]);
  });

  test("is held in the way that was set last, as for the new pods of an upgrade", async (context) => {
    const probe = await probeOf(createServer(afterTheBody), context);
    probe.start("fresh", { ...NO_HOOK, kind: "head", signalMs: 1000 });
    probe.holdAnew({ ...NO_HOOK, kind: "body" });
    await probe.until(({ type }) => type === "start");
    probe.markStopping();
    await probe.until(({ type }) => type === "held");
    await probe.stop();
    expect(new Set(probe.entries.flatMap(({ type, kind }) => (type === "held" ? kind : [])))).toEqual(
      new Set(["body"]),
    );
  });

  test("is cut by an exit, and is not among the probe's own counts", async (context) => {
    const probe = await heldAt(createServer(afterTheBody), "body", context);
    probe.exit();
    await probe.until(({ type }) => type === "held");
    expect(await probe.stop()).toMatchObject({ sent: 0, failed: 0 });
    expect(probe.lastHeld()).toMatchObject({ kind: "body", error: "CLOSED", completedAfterMs: undefined });
  });

  test("is the user's slow one, where there is one", async (context) => {
    const paths: string[] = [];
    const server = createServer((request) => paths.push(request.url));
    const probe = await heldAt(server, undefined, context, [QUICK, SLOW]);
    await waitFor(() => paths.length > 0, { timeoutMs: 20_000 });
    probe.exit();
    await probe.until(({ type }) => type === "held");
    await probe.stop();
    expect(paths).toEqual(["/slow"]);
    expect(probe.lastHeld()).toMatchObject({ kind: "slow", error: "CLOSED" });
  });

  test("does not take up the only worker of a pod that still serves", async (context) => {
    const probe = await probeOf(oneWorker(), context);
    probe.start("fresh", { ...NO_HOOK, kind: "head", isSerial: true });
    expect(await probe.tryHolding({ ...QUICK, workMs: 200 })).toMatchObject({ kind: "head" });
    await probe.stop();
    expect(probe.entries.filter(({ type }) => type === "start")).toEqual([]);
  });
});

describe.concurrent("the kept-alive connection to a pod", () => {
  const ends = (probe) => probe.entries.filter(({ type }) => type === "end");

  test("is used while the pod stops, and is not opened again once the server has closed it", async (context) => {
    let count = 0;
    const server = createServer((_, response) => {
      if (++count === 2) response.setHeader("connection", "close");
      response.end("ok");
    });
    const probe = await probeOf(server, context);
    probe.start("keep-alive");
    await probe.until(({ type }) => type === "end");
    probe.markStopping();
    await waitFor(() => ends(probe).length === 2, { timeoutMs: 20_000 });
    await waitFor(() => ends(probe).length > 2, { timeoutMs: 1500 });
    expect(await probe.stop()).toMatchObject({ sent: 2, failed: 0 });
    expect(probe.sockets.filter(({ bytesRead }) => bytesRead > 0)).toHaveLength(1);
    expect(probe.entries.map(({ type }) => type)).not.toContain("not-kept-alive");
  });

  test("is none where the server closes every connection", async (context) => {
    const probe = await probeOf(oneWorker(), context);
    probe.start("keep-alive");
    expect(await probe.until(({ type }) => type === "not-kept-alive")).toMatchObject({ pod: "a" });
    expect(await probe.stop()).toMatchObject({ sent: 1, failed: 0 });
  });

  test("loses its request when the server hangs up on it", async (context) => {
    const probe = await probeOf(
      createServer((request) => request.socket.destroy()),
      context,
    );
    probe.start("keep-alive");
    await probe.until(({ type }) => type === "end");
    expect(await probe.stop()).toMatchObject({ sent: 1, failed: 1 });
  });
});
