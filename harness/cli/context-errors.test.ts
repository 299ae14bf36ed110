import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { cleanup } from "../commands/cleanup.js";
import { explain } from "../commands/explain.js";
import { run } from "../commands/run.js";
import { failure, quiet } from "../commands/testing/calling.js";
import { watch } from "../commands/watch.js";
import { serveApi } from "../testing/api-server.js";
import { drainlab } from "../testing/drainlab.js";

const context = "mock";
const COMMANDS = Object.entries({
  cleanup: () => cleanup({ context }, quiet),
  run: () => run(["quick"], { context }, quiet),
  watch: () => watch("shop", ["true"], { context }, quiet),
});

/** Has the namespace `shop`, with no pods. */
function answer(request, response) {
  const path = request.url.split("?")[0];
  const status = { "/api/v1/namespaces/shpo": 404, "/api/v1/namespaces/hidden": 403 }[path] ?? 200;
  response
    .writeHead(status, { "content-type": "application/json" })
    .end(path.endsWith("/pods") ? '{"items":[]}' : "{}");
}

async function on(listener) {
  const { kubeconfig } = await serveApi(listener);
  // Not even root can make a folder inside a file.
  const env = { KUBECONFIG: kubeconfig, DRAINLAB_HOME: join(kubeconfig, "home") };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => void vi.unstubAllEnvs());
  return { call: (...args) => drainlab([...args, "--context", "mock"], { env }) };
}

describe("with a home that cannot be written", { timeout: 90_000 }, () => {
  test.each(COMMANDS)("%s says so", async (_, command) => {
    await on(answer);
    const { exitCode, message } = await failure(command());
    expect(message).toMatch(/(^|\n)Cannot write to .*Set DRAINLAB_HOME to another folder\.$/);
    expect(exitCode).toBe(4);
  });

  test("explain works, and tells an empty namespace from one that does not exist", async () => {
    await on(answer);
    const explainIn = (namespace) => explain(undefined, { context, namespace }, quiet);
    expect((await explainIn("shop")).pods).toEqual([]);
    expect(await failure(explainIn("shpo"))).toEqual({
      exitCode: 2,
      message: '--namespace: the cluster has no namespace "shpo"',
    });
    expect(await failure(explainIn("hidden"))).toEqual({
      exitCode: 4,
      message: expect.stringContaining("may not check"),
    });
  });
});

test("a bad token is named as the cause", async () => {
  await on((_, response) => response.writeHead(401).end());
  const { exitCode, message } = await failure(explain(undefined, { context }, quiet));
  expect(message).toMatch(/refuses its credentials \(HTTP 401\).*\nLog in again/);
  expect(exitCode).toBe(4);
});

test("a silent server is named, and Ctrl-C does not wait for it", { timeout: 90_000 }, async () => {
  const interrupted = (await on(() => interrupted.kill("SIGINT"))).call("cleanup");
  const { exitCode, stderr } = await (await on(() => undefined)).call("explain");
  expect(stderr).toMatch(/at https:\/\/127\.0\.0\.1:\d+, does not answer: no answer came for 10 s/);
  expect(exitCode).toBe(4);
  expect((await interrupted).exitCode).toBe(130);
});
