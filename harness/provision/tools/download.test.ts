import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline, type Duplex } from "node:stream";
import { expect, test, vi } from "vitest";
import { download, type DownloadLimits } from "./download.js";
import { emptyMachine } from "./testing/machine.js";
import { serve } from "./testing/server.js";

async function setUp(limits: Partial<DownloadLimits> = {}) {
  const { root, context } = await emptyMachine();
  const file = join(root, "file");
  const get = (url: string) => download(url, file, { maxBytes: 1000, timeoutMs: 20_000, ...limits }, context.signal);
  return { file, get };
}

test("follows a redirect to another server, and returns the SHA-256", async () => {
  const { file, get } = await setUp();
  const storage = await serve({ "/blob": "content" });
  const front = await serve({
    "/": (_, response) => response.writeHead(302, { location: `${storage.url}/blob` }).end(),
  });
  expect(await get(front.url)).toBe(createHash("sha256").update("content").digest("hex"));
  expect(await readFile(file, "utf8")).toBe("content");
});

test("stops at the size limit, though the body has not ended", async () => {
  const { get } = await setUp();
  const { url } = await serve({ "/": (_, response) => response.write("x".repeat(1001)) });
  await expect(get(url)).rejects.toThrow("larger than 1000 bytes");
});

test("stops at the deadline", async () => {
  const { get } = await setUp({ timeoutMs: 200 });
  const { url } = await serve({ "/": (_, response) => response.write("x") });
  await expect(get(url)).rejects.toThrow("longer than 0.2 s");
});

test("says why there was no answer", async () => {
  const { get } = await setUp();
  const { url } = await serve({ "/": (request) => request.socket.resetAndDestroy() });
  await expect(get(url)).rejects.toThrow("ECONNRESET");
});

test("goes through HTTPS_PROXY for https", async () => {
  const { get } = await setUp();
  const [origin, proxy] = [await serve({}), await serve({})];
  const asked: unknown[] = [];
  proxy.server.on("connect", (request, client: Duplex) => {
    asked.push(request.url);
    client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  vi.stubEnv("HTTPS_PROXY", proxy.url);
  await expect(get(origin.url.replace("http:", "https:"))).rejects.toThrow(/Proxy.*403/);
  expect(asked).toEqual([new URL(origin.url).host]);
});

test("goes through HTTP_PROXY, except to the hosts in NO_PROXY", async () => {
  const { get } = await setUp();
  const [origin, proxy] = [await serve({ "/": "content" }), await serve({})];
  let tunnels = 0;
  proxy.server.on("connect", (_, client: Duplex) => {
    tunnels++;
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(client, connect(Number(new URL(origin.url).port), "127.0.0.1"), client, () => {});
  });
  vi.stubEnv("HTTP_PROXY", proxy.url);
  await get(origin.url);
  expect(tunnels).toBe(1);
  vi.stubEnv("NO_PROXY", "127.0.0.1");
  await get(origin.url);
  expect(tunnels).toBe(1);
});
