/** A real Traefik on loopback, with the log settings and the tap that a trial's has. */
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import getPort from "get-port";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { NEVER } from "../../../basics/wait.js";
import { drainlabHome } from "../../../cluster/host/context.js";
import { withClusterLock } from "../../../cluster/host/lock.js";
import { gatewayEntryOf } from "../../../observe/gateway/access-log.js";
import { installTraefik } from "../../../provision/node-image/traefik-image.js";
import { findConda } from "../../../provision/tools/conda.js";
import { errorOf } from "../../../traffic/probe/protocols/client.js";
import { http1 } from "../../../traffic/probe/protocols/http1/client.js";
import { createTap } from "../../../traffic/tap/tap.js";
import { LOG_ARGUMENTS } from "./arguments.js";

const hasNoTraefik = process.env.CI !== "true" && (process.platform !== "linux" || !(await findConda()));

// Go sends nothing to a loopback address through a proxy. This one is not such an address, and Linux connects it to loopback.
const POD = "0.0.0.0";

describe.skipIf(hasNoTraefik)("Traefik", () => {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-traefik-"));
  const [lines, attempts, seen] = [[], [], new Set()];
  const tap = createTap((id) => attempts.push(id));
  const app = createServer(({ url, headers, socket }, response) => {
    const isFirst = !seen.has(headers["x-request-id"]);
    seen.add(headers["x-request-id"]);
    if (url === "/drop-once" && isFirst) return socket.destroy();
    if (url === "/reset-once" && isFirst) return socket.resetAndDestroy();
    if (url === "/unframed") return socket.end("HTTP/1.1 200 OK\r\n\r\nhalf of an answ");
    response.writeHead(Number(url.slice(1)) || 200).end("secret-answer");
  });
  let [traefik, address, count] = [undefined, "", 0];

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
    const ports = { app: app.address().port, closed: await getPort({ host: "127.0.0.1" }) };
    const each = (valueOf) => Object.fromEntries(Object.keys(ports).map((name) => [name, valueOf(name)]));
    const routers = each((name) => ({ rule: `Host(\`${name}.test\`)`, service: name }));
    const services = each((name) => ({ loadBalancer: { servers: [{ url: `http://${POD}:${ports[name]}` }] } }));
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
    app.close();
    tap.close();
    rmSync(folder, { recursive: true });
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
