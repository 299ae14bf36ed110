import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { packageFile } from "../../../../basics/package-files.js";
import { DEFAULT_REQUEST } from "../../../../scenario/requests.js";
import type { FlowSpec } from "../../../messages.js";

const folder = mkdtempSync(join(tmpdir(), "drainlab-k6-"));
afterAll(() => rmSync(folder, { recursive: true }));
for (const name of ["k6-wrapper.js", "k6-statuses.js", "k6-streams.js"])
  copyFileSync(packageFile("images/probe", name), join(folder, name));
const k6 = await which("k6", { nothrow: true });
// The probe changes the mode of its k6, so it gets one of its own.
writeFileSync(join(folder, "k6"), `#!/bin/sh\nexec '${k6}' "$@"\n`);
const K6_WRAPPER = join(folder, "k6-wrapper.js");
Object.assign(process.env, { K6_PROGRAM: join(folder, "k6"), K6_SCRIPTS: folder, K6_WRAPPER, K6_LINGER_MS: "500" });
const { createCommands } = await import("../../commands.js");

/** Sends to a server that, once warm, cuts the connection of one request. Returns what the probe recorded. */
async function cutOnce(spec: Partial<FlowSpec>) {
  const seen = { requests: 0, reused: 0, cutsNext: false, cutAt: Infinity };
  const sockets = new Set();
  const server = createServer(({ socket }, response) => {
    seen.requests++;
    if (sockets.has(socket)) seen.reused++;
    sockets.add(socket);
    if (!seen.cutsNext) return void response.end();
    Object.assign(seen, { cutsNext: false, cutAt: seen.requests });
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const entries = [];
  const probe = createCommands({ append: (_, __, entry) => entries.push(entry) } as never);
  probe.start({
    subject: "s",
    repeat: 1,
    replicas: 1,
    rate: 10,
    holds: false,
    requests: [{ ...DEFAULT_REQUEST, workMs: 1 }],
    service: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    streams: [],
    ...spec,
  });
  try {
    // k6's VUs take turns, and each has then used its connection.
    await vi.waitFor(() => expect(entries.filter(({ type }) => type === "end").length).toBeGreaterThan(20), 20_000);
    probe.enter("s", "disruption");
    Object.assign(seen, { cutsNext: true, reused: 0 });
    await vi.waitFor(() => expect(seen.requests).toBeGreaterThan(seen.cutAt + 10), 8000);
  } finally {
    await probe.stop("s");
  }
  return {
    lost: entries.filter(({ type, error }) => type === "end" && error).length,
    noted: entries.filter(({ type }) => /^replay|^k6/.test(type)).map(({ type }) => type),
    wasKeptAlive: seen.reused > 0,
  };
}

test("a GET that is cut on a kept-alive connection is lost under --engine k6 too", async () => {
  expect(await cutOnce({ engine: "k6", streams: [{ via: "service", connection: "keep-alive" }] })).toEqual({
    lost: 1,
    noted: ["replay-avoided"],
    wasKeptAlive: true,
  });
});

describe.skipIf(!k6)("with a k6 on the PATH, a script", () => {
  const ONE_VU = 'scenarios: { one: { executor: "constant-vus", duration: "1h" } }';
  test.each([
    [
      "of GETs is started again without reuse",
      "",
      "'GET'",
      { lost: 1, noted: ["replay-avoided"], wasKeptAlive: false },
    ],
    [
      "of POSTs that names an Idempotency-Key is too",
      "",
      "'POST' /* Idempotency-Key */",
      { lost: 1, noted: ["replay-avoided"] },
    ],
    ["of POSTs keeps its connections", "", "'POST'", { lost: 1, noted: [], wasKeptAlive: true }],
    ["that reuses none runs once", "noConnectionReuse: true", "'GET'", { lost: 1, noted: [], wasKeptAlive: false }],
    ["whose first GET is after the warm-up is in doubt", "", "posts ? 'POST' : 'GET'", { noted: ["replayable"] }],
  ])("%s", async (_, options, method, expected) => {
    writeFileSync(
      join(folder, "user.js"),
      `import http from "k6/http";
      import { sleep } from "k6";
      export const options = { ${ONE_VU}, ${options} };
      let posts = true;
      export default function () {
        if (http.request(${method}, __ENV.BASE_URL).status === 0) posts = false;
        sleep(0.02);
      }`,
    );
    const streams = [{ via: "service", connection: "keep-alive", script: "user.js" } as const];
    expect(await cutOnce({ streams })).toMatchObject(expected);
  });
});
