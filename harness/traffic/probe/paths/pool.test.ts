import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { http1Client } from "../protocols/http1/client.js";
import { createPool } from "./pool.js";

const http1 = http1Client({});
const REQUEST = { id: "a", workMs: 0, body: undefined };

test("a spare connection that has long been idle is not used, but a pod's only one is", async () => {
  const server = createServer((_, response) => response.end());
  await once(server.listen(0, "127.0.0.1"), "listening");
  const pool = createPool(http1);
  onTestFinished(() => server.close().closeAllConnections());
  const take = (laterMs: number) =>
    pool.take(`127.0.0.1:${(server.address() as AddressInfo).port}`, performance.now() + laterMs);

  const first = [take(0), take(0)];
  for (const { send } of first) await send(REQUEST);
  const later = [take(2000), take(2000)];
  for (const { send } of later) expect(await send(REQUEST)).toMatchObject({ kind: "ok" });
  pool.close();
  expect([...first, ...later].map(({ link }) => link)).toEqual([1, 2, 2, 3]);
});
