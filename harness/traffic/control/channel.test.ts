import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer as createHttpServer } from "node:http";
import { connect, createServer, type AddressInfo, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { DEFAULT_REQUEST } from "../../scenario/requests.js";
import { createCommands } from "../probe/commands.js";
import { serveCommands } from "../probe/control.js";
import { logsInMemory } from "../probe/logs.js";
import { channelOver, ProbeLost } from "./channel.js";

async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return (server.address() as AddressInfo).port;
}

/** A channel to a real probe on loopback. The test can cut its connection, or keep the replies from arriving. */
async function connected() {
  const commands = createCommands(logsInMemory());
  const port = await listen(createServer(serveCommands(commands, 60, () => undefined)));
  const sockets: Socket[] = [];
  const network = { reconnects: Promise.resolve(true) };
  const channel = await channelOver({
    mayBeThere: () => network.reconnects,
    async connect() {
      const socket = connect(port, "127.0.0.1");
      sockets.push(socket);
      const cut = once(socket, "close").then(() => "it was cut");
      return { fromProbe: socket, cut, send: (line) => void socket.write(line), hangUp: () => void socket.end() };
    },
  });
  onTestFinished(() => channel.close());
  await channel.call("now");
  return { channel, commands, network, mute: () => sockets.at(-1).pause(), cut: () => sockets.at(-1).destroy() };
}

function useFile() {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-channel-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const path = join(folder, "file");
  return { path, text: () => readFileSync(path, "utf8") };
}

const idle = { subject: "s", repeat: 1, service: "", replicas: 1, rate: 1, holds: false, streams: [] };

test("a call whose reply was lost is answered, and is not carried out again", async () => {
  const { channel, mute, cut } = await connected();
  const file = useFile();
  mute();
  const put = channel.call("put", file.path, btoa("a"));
  await vi.waitFor(() => expect(file.text()).toBe("a"));
  cut();
  await put;
  expect(file.text()).toBe("a");
});

test("an argument that is undefined arrives as that", async () => {
  const { channel } = await connected();
  const port = await listen(createHttpServer((_, response) => response.end()));
  expect((await channel.call("sendOnce", `127.0.0.1:${port}`, DEFAULT_REQUEST, undefined)).error).toBeUndefined();
});

test("a call that is still running at a cut is answered on the next connection", async () => {
  const { channel, cut } = await connected();
  const responses = [];
  const port = await listen(createHttpServer((_, response) => responses.push(response)));
  const sent = channel.call("sendOnce", `127.0.0.1:${port}`, DEFAULT_REQUEST);
  await vi.waitFor(() => expect(responses).toHaveLength(1));
  cut();
  await channel.call("now");
  responses[0].writeHead(503).end();
  expect(await sent).toMatchObject({ error: "503", connected: true });
  expect(responses).toHaveLength(1);
});

test("calls that are made with no connection arrive in their order", async () => {
  const { channel, network, cut } = await connected();
  const file = useFile();
  let reconnect;
  network.reconnects = new Promise((resolve) => (reconnect = resolve));
  cut();
  const puts = [];
  for (const letter of "abc") {
    puts.push(channel.call("put", file.path, btoa(letter)));
    await new Promise(setImmediate);
  }
  reconnect(true);
  await Promise.all(puts);
  expect(file.text()).toBe("abc");
});

test("a command's error reaches the caller, and the probe is not lost", async () => {
  const { channel } = await connected();
  await expect(channel.call("enter", "s", "baseline")).rejects.toThrow("The probe refused enter: s has no traffic");
  expect(await channel.call("status")).toEqual({});
});

test("when the probe has gone, waiting and later calls reject with the loss", async () => {
  const { channel, network, cut } = await connected();
  network.reconnects = Promise.resolve(false);
  cut();
  await expect(channel.call("now")).rejects.toEqual(new ProbeLost("it was cut"));
  await expect(channel.call("now")).rejects.toBe(channel.lost.reason);
});

test("a silent connection is replaced, and a probe that stays silent is lost after 60 s", async () => {
  const { channel, network, mute } = await connected();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  mute();
  const answered = channel.call("status");
  vi.advanceTimersByTime(15_000);
  expect(await answered).toEqual({});

  network.reconnects = new Promise(() => undefined);
  mute();
  const unanswered = channel.call("now").catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await unanswered).toBe("it did not answer for 60 s: its connection fell silent");
});

test.each(["connected", "reconnecting"])("closing the channel stops the probe's traffic when %s", async (state) => {
  const { channel, commands, network, cut } = await connected();
  await channel.call("start", idle);
  const close = () => (channel.close(), true);
  if (state === "connected") close();
  else {
    network.reconnects = once(cut(), "close").then(() => new Promise(setImmediate).then(close));
  }
  await vi.waitFor(() => expect(commands.status()).toEqual({}));
});
