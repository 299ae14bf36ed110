/** A real Traefik on loopback, with the log settings and the tap that a trial's has. */
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createHttp2 } from "node:http2";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { WebSocketServer } from "ws";
import { NEVER } from "../../../basics/wait.js";
import { drainlabHome } from "../../../cluster/host/context.js";
import { withClusterLock } from "../../../cluster/host/lock.js";
import { gatewayEntryOf } from "../../../observe/gateway/access-log.js";
import { installTraefik } from "../../../provision/node-image/traefik-image.js";
import { findConda } from "../../../provision/tools/conda.js";
import { errorOf } from "../../../traffic/probe/protocols/client.js";
import { http1Client } from "../../../traffic/probe/protocols/http1/client.js";
import { createTap } from "../../../traffic/tap/tap.js";
import { openStream, userRequest } from "../../../traffic/testing/loopback.js";
import { LOG_ARGUMENTS } from "./arguments.js";

const http1 = http1Client({});
const hasNoTraefik = process.env.CI !== "true" && (process.platform !== "linux" || !(await findConda()));

// Go sends nothing to a loopback address through a proxy. This one is not such an address, and Linux connects it to loopback.
const POD = "0.0.0.0";

describe.skipIf(hasNoTraefik)("Traefik", () => {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-traefik-"));
  const [lines, attempts, seen, sockets] = [[], [], new Set(), []];
  const tap = createTap((id) => attempts.push(id));
  const app = createServer(({ url, headers, socket }, response) => {
    const isFirst = !seen.has(headers["x-request-id"]);
    seen.add(headers["x-request-id"]);
    sockets.push(socket);
    if (url === "/drop-once" && isFirst) return socket.destroy();
    if (url === "/reset-once" && isFirst) return socket.resetAndDestroy();
    if (url === "/unframed") return socket.end("HTTP/1.1 200 OK\r\n\r\nhalf of an answ");
    response.writeHead(Number(url.slice(1)) || 200).end("secret-answer");
  });
  let [traefik, address, count] = [undefined, "", 0];

  /** A gRPC server and a WebSocket server, each of which ends a stream as its path says. */
  const grpc = createHttp2().on("stream", (stream, { ":path": path }) => {
    stream.on("error", () => undefined);
    // If Traefik is still writing, its writer can take the reset, and its reader then sees a close.
    if (path === "/reset") return setTimeout(reset, 500);
    if (path === "/close") return setTimeout(() => grpcSockets.splice(0).forEach((socket) => socket.end()), 500);
    stream.respond({ ":status": 200, "content-type": "application/grpc" });
    stream.write(Buffer.alloc(5), () => path === "/within" && setTimeout(() => reset(), 100));
  });
  const grpcSockets = [];
  grpc.on("connection", (socket) => grpcSockets.push(socket));
  const reset = () => grpcSockets.splice(0).forEach((socket) => socket.resetAndDestroy());
  const websocket = createServer();
  new WebSocketServer({ server: websocket }).on("connection", (socket, { url }) =>
    socket.once("ping", () =>
      setTimeout(() => (url === "/cut" ? socket.terminate() : socket.close(Number(url.slice(1)))), 100),
    ),
  );

  async function startOthers() {
    await Promise.all([grpc, websocket].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
    return { grpc: grpc.address().port, websocket: websocket.address().port };
  }

  async function stream(protocol: string, path: string, { leaves = false } = {}) {
    const request = { ...userRequest({ path }, ""), id: `t1.1.${++count}`, gatewayHost: `${protocol}.test` };
    const { ended, opened, leave } = openStream({ protocol, isStreaming: true }, address, request);
    if (leaves) void opened.then(leave);
    const ending = await ended;
    const entry = await vi.waitUntil(
      () => lines.map((line) => gatewayEntryOf(line, "g")).find((it) => it?.id === request.id),
      5000,
    );
    return { ending, entry, attempts: attempts.filter((id) => id === request.id).length };
  }

  test.each([
    ["grpc", "/reset", "502", false],
    ["grpc", "/close", "500", false],
    ["grpc", "/within", "RST_INTERNAL_ERROR", true],
    ["websocket", "/1012", "1012", true],
    ["websocket", "/cut", "1006", true],
  ])("passes on the end of a %s stream at %s as %s, and logs its pod", async (protocol, path, ending, fromApp) => {
    expect(await stream(protocol, path)).toMatchObject({
      ending,
      entry: { fromApp, upstream: expect.stringContaining(POD) },
    });
  });

  test.each([
    ["grpc", 0],
    ["websocket", 1],
  ])("logs a %s stream that the client leaves as the app's answer", async (protocol, attempts) => {
    expect(await stream(protocol, "/1000", { leaves: true })).toMatchObject({
      ending: "ok",
      attempts,
      entry: { fromApp: true },
    });
  });

  async function send(path: string, { host = "app.test", body, ...user }: Record<string, unknown> = {}) {
    const id = `t1.1.${++count}`;
    const headers = { authorization: "secret-token" };
    const request = { id, workMs: 0, body: body && Buffer.from(body), gatewayHost: host };
    const method = body ? "POST" : "GET";
    const outcome = await http1.fresh(address)({ ...request, user: { method, path, headers, ...user } });
    const entry = await vi.waitUntil(
      () => lines.map((it) => gatewayEntryOf(it, "pod")).find((it) => it?.id === id),
      9000,
    );
    return { ...outcome, error: errorOf(outcome), entry, attempts: attempts.filter((it) => it === id).length };
  }

  beforeAll(async () => {
    const home = join(drainlabHome(), "tests/traefik");
    const program = await withClusterLock({ home, signal: NEVER, note: () => undefined }, installTraefik);
    await Promise.all([app, tap].map((server) => once(server.listen(0, "127.0.0.1"), "listening")));
    const others = await startOthers();
    const ports = { ...others, app: app.address().port, closed: await getPort({ host: "127.0.0.1" }) };
    const each = (valueOf) => Object.fromEntries(Object.keys(ports).map((name) => [name, valueOf(name)]));
    const routers = each((name) => ({ rule: `Host(\`${name}.test\`)`, service: name }));
    const services = each((name) => ({
      loadBalancer: { servers: [{ url: `${name === "grpc" ? "h2c" : "http"}://${POD}:${ports[name]}` }] },
    }));
    writeFileSync(join(folder, "routes.yaml"), JSON.stringify({ http: { routers, services } }));
    address = `127.0.0.1:${await getPort({ host: "127.0.0.1" })}`;
    const args = [`--entryPoints.web.address=${address}`, `--providers.file.filename=${folder}/routes.yaml`];
    const env = { HTTP_PROXY: `socks5://127.0.0.1:${tap.address().port}` };
    traefik = execa(program, [...LOG_ARGUMENTS, ...args], { env, extendEnv: false, reject: false, cwd: folder });
    createInterface({ input: traefik.stdout }).on("line", (line) => lines.push(line));
    const check = { id: "check", workMs: 0, body: undefined, gatewayHost: "app.test" };
    await vi.waitUntil(async () => (await http1.fresh(address)(check)).kind === "ok", {
      timeout: 60_000,
      interval: 200,
    });
  }, 900_000);

  afterAll(async () => {
    traefik?.kill("SIGKILL");
    await traefik;
    for (const server of [app, tap, grpc, websocket]) server.close();
    rmSync(folder, { recursive: true });
  });

  test("keeps its connection to a pod alive for clients that close theirs", async () => {
    await send("/", { body: "{}" });
    await send("/", { body: "{}" });
    expect(sockets.at(-1)).toBe(sockets.at(-2));
  });

  test.each(["/drop-once", "/reset-once"])("sends a GET of %s again, which only the tap shows", async (path) => {
    expect(await send("/")).toMatchObject({ error: undefined, attempts: 1, entry: { fromApp: true, sentBody: false } });
    expect(await send(path)).toMatchObject({ error: undefined, attempts: 2, entry: { status: 200 } });
  });

  test("gives its own 502 for a POST that it cannot send again", async () => {
    await send("/");
    const entry = { fromApp: false, sentBody: true };
    expect(await send("/drop-once", { body: "{}" })).toMatchObject({ error: "502", attempts: 1, entry });
  });

  test.each([undefined, "{}"])("gives its own 502 for a refusal, and sends nothing (body %s)", async (body) => {
    const entry = { fromApp: false, sentBody: false, upstream: expect.stringContaining(POD) };
    expect(await send("/", { host: "closed.test", body })).toMatchObject({ error: "502", attempts: 0, entry });
  });

  test("gives its own 404 for a host with no route", async () => {
    expect(await send("/", { host: "other.test" })).toMatchObject({
      error: "404",
      entry: { fromApp: false, upstream: "" },
    });
  });

  test.each(["404", "500", "502", "503", "504"])("passes on the app's %s", async (status) => {
    expect(await send(`/${status}`)).toMatchObject({ error: status, entry: { fromApp: true } });
  });

  test("gives a length to an answer that had none, so the probe still notes its size", async () => {
    expect(await send("/unframed", { isUnframed: true })).toMatchObject({ error: undefined, unframed: { bytes: 15 } });
  });

  test("logs neither a path nor a header of the user's", async () => {
    await send("/?key=secret-query");
    expect(lines.join("\n")).not.toContain("secret");
  });
});
