import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { serveApi } from "../testing/api-server.js";
import { drainlab } from "../testing/drainlab.js";

const COMMANDS = [["cleanup"], ["run", "quick"], ["watch", "shop", "true"]];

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
  return { call: (...args) => drainlab([...args, "--context", "mock"], { env }) };
}

describe("with a home that cannot be written", { timeout: 90_000 }, () => {
  test.each(COMMANDS)("%s says so", async (...command) => {
    const { exitCode, stderr } = await (await on(answer)).call(...command);
    expect(stderr).toMatch(/(^|\n)Cannot write to .*Set DRAINLAB_HOME to another folder\.$/);
    expect(exitCode).toBe(4);
  });

  test("explain works, and tells an empty namespace from one that does not exist", async () => {
    const { call } = await on(answer);
    const [empty, missing, hidden] = await Promise.all(
      ["shop", "shpo", "hidden"].map((name) => call("explain", "-n", name)),
    );
    expect(empty.exitCode).toBe(0);
    expect(missing).toMatchObject({ exitCode: 2, stderr: '--namespace: the cluster has no namespace "shpo"' });
    expect(hidden).toMatchObject({ exitCode: 4, stderr: expect.stringContaining("may not check") });
  });
});

test("a bad token is named as the cause", async () => {
  const { exitCode, stderr } = await (await on((_, response) => response.writeHead(401).end())).call("explain");
  expect(stderr).toMatch(/refuses its credentials \(HTTP 401\).*\nLog in again/);
  expect(exitCode).toBe(4);
});

test("a silent server is named, and Ctrl-C does not wait for it", { timeout: 90_000 }, async () => {
  const interrupted = (await on(() => interrupted.kill("SIGINT"))).call("cleanup");
  const { exitCode, stderr } = await (await on(() => undefined)).call("explain");
  expect(stderr).toMatch(/at https:\/\/127\.0\.0\.1:\d+, does not answer: no answer came for 10 s/);
  expect(exitCode).toBe(4);
  expect((await interrupted).exitCode).toBe(130);
});
