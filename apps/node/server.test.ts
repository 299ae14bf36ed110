import { once } from "node:events";
import { connect } from "node:net";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { expect, onTestFinished, test, vi } from "vitest";
import { packageFile } from "../../harness/basics/package-files.js";
import { errorOf } from "../../harness/traffic/probe/protocols/client.js";
import { http1Client } from "../../harness/traffic/probe/protocols/http1/client.js";

const http1 = http1Client({});
async function start(onSignal: string) {
  const env = { ON_SIGNAL: onSignal, PORT: "0", LAME_DUCK_SECONDS: "1", POD_UID: "uid" };
  const server = execa(process.execPath, [packageFile("dist/apps/node/server.cjs")], {
    env,
    reject: false,
    forceKillAfterDelay: false,
  });
  onTestFinished(() => void server.kill("SIGKILL"));
  const log = [];
  await once(
    createInterface({ input: server.stdout }).on("line", (line) => log.push(JSON.parse(line))),
    "line",
  );
  const address = `127.0.0.1:${log[0].port}`;
  const logs = (fields) => vi.waitFor(() => expect(log).toContainEqual(expect.objectContaining(fields)), 10_000);

  /** Returns once the server has the request. */
  async function hold(id, workMs, bytes = 2, link = http1.keptAlive(address)) {
    const answer = link.send({ id, workMs, body: Buffer.alloc(bytes) });
    await logs({ id });
    return { answer, link };
  }
  return { server, log, logs, address, hold };
}

test("exit closes a request that it has read, and resets one that it has not", async () => {
  const { server, hold } = await start("exit");
  const [read, unread] = [await hold("read", 20_000), await hold("unread", 20_000, 256 * 1024)];
  server.kill("SIGTERM");
  expect([errorOf(await read.answer), errorOf(await unread.answer)]).toEqual(["CLOSED", "ECONNRESET"]);
});

test("none dies of the signal, and logs nothing of it", async () => {
  const { server, log } = await start("none");
  server.kill("SIGTERM");
  expect((await server).signal).toBe("SIGTERM");
  expect(log).toMatchObject([{ type: "listening", hasHandler: false }]);
});

test("close refuses new connections, and serves on over a busy one", async () => {
  const { server, hold, logs, address } = await start("close");
  const { answer, link } = await hold("before", 2000);
  server.kill("SIGTERM");
  await logs({ type: "stopped-listening" });
  expect(errorOf(await http1.fresh(address)({ id: "new", workMs: 0, body: Buffer.alloc(1) }))).toBe("ECONNREFUSED");
  const { localPort } = await answer;
  expect(await (await hold("after", 0, 2, link)).answer).toEqual({ kind: "ok", pod: "uid", localPort });
});

test("drain finishes every request, ends its connections and exits 0", async () => {
  const { server, hold, log } = await start("drain");
  const { answer } = await hold("long", 2500, 256 * 1024);
  server.kill("SIGTERM");
  expect(errorOf(await answer)).toBeUndefined();
  expect((await server).exitCode).toBe(0);
  expect(log.map(({ line, type }) => `${line} ${type}`)).toEqual([
    "1 listening",
    "2 request",
    "3 signal",
    "4 stopped-listening",
    "5 exit",
  ]);
});

test.each(["drain", "finish"])("%s exits although a connection has never been used", async (onSignal) => {
  const { server, hold, log } = await start(onSignal);
  const unused = connect(log[0].port, "127.0.0.1").resume();
  await once(unused, "connect");
  // The server accepts in order, so after this answer it has that connection too.
  await (
    await hold("later", 0)
  ).answer;
  server.kill("SIGTERM");
  expect((await server).exitCode).toBe(0);
});

test("answers the kubelet's probes, and is not ready while it drains", async () => {
  const { server, logs, address } = await start("drain");
  const statuses = () =>
    Promise.all(["ready", "live"].map(async (path) => (await fetch(`http://${address}/${path}`)).status));
  expect(await statuses()).toEqual([200, 200]);
  server.kill("SIGTERM");
  await logs({ type: "signal" });
  expect(await statuses()).toEqual([503, 200]);
});

test("finish refuses new connections, and still answers on an idle one before it exits", async () => {
  const { server, hold, logs, address } = await start("finish");
  const { answer, link } = await hold("before", 0);
  const { localPort } = await answer;
  server.kill("SIGTERM");
  await logs({ type: "stopped-listening" });
  expect(await link.send({ id: "after", workMs: 0, body: Buffer.alloc(1) })).toEqual({
    kind: "ok",
    pod: "uid",
    localPort,
  });
  await expect(fetch(`http://${address}/`)).rejects.toMatchObject({ cause: { code: "ECONNREFUSED" } });
  expect((await server).exitCode).toBe(0);
});

test("reject finishes what it has, and turns down what comes later", async () => {
  const { server, hold, logs } = await start("reject");
  const before = await hold("before", 1500);
  server.kill("SIGTERM");
  await logs({ type: "signal" });
  const after = await hold("after", 1500);
  expect([errorOf(await before.answer), errorOf(await after.answer)]).toEqual([undefined, "503"]);
});
