import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../basics/package-files.js";

/** A port that greets the connections which `greets` picks by their number, and closes the others. */
async function serve(greets: (count: number) => boolean) {
  const port = { count: 0, number: 0 };
  const server = createServer((socket) => socket.on("error", () => {}).end(greets(++port.count) ? "drainlab" : ""));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(port, { number: server.address().port });
}

async function check(role: string, closed, open, hosts = []) {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-check-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const reportTo = join(folder, "report");
  const task = { role, address: "127.0.0.1", closedPort: closed.number, openPort: open.number, hosts, reportTo };
  await execa(process.execPath, [packageFile("images/egress/check.cjs")], {
    env: { DRAINLAB_CHECK: JSON.stringify(task) },
  });
  return JSON.parse(readFileSync(reportTo, "utf8"));
}

test("the first pod waits for the server, and looks up the names that are to be opened", async () => {
  const server = await serve((count) => count > 1);
  expect(await check("before", server, server, ["127.0.0.1"])).toEqual({
    found: "open",
    addresses: { "127.0.0.1": ["127.0.0.1"] },
  });
});

test("a policy that takes hold only after a pod has started is no confinement", async () => {
  const { found } = await check("after", await serve((count) => count === 1), await serve(() => true));
  // A machine that stalls for 3 s makes it "open", which stops the run as well.
  expect(["closed-late", "open"]).toContain(found);
});

test("a server that is down proves nothing", async () => {
  const closed = await serve((count) => count > 5);
  const { found } = await check("after", closed, await serve(() => closed.count > 5));
  expect(found).toBe("open");
});
