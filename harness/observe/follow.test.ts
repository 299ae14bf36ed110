import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { followOnNode } from "./follow.js";

function isRunning(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("a follower that ends is started again, until it is stopped", async () => {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-follow-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  // An engine whose node is this machine.
  const client = join(folder, "engine");
  writeFileSync(client, '#!/bin/sh\nshift 3\nexec "$@"\n', { mode: 0o755 });
  const pids: number[] = [];
  const cluster = { state: { engine: { client, env: {} } } };
  const script = `trap 'echo 0; exit' TERM; echo $$; while :; do sleep 0.1; done`;
  const stop = followOnNode(cluster as never, "worker", ["sh", "-c", script], (line) => pids.push(Number(line)));
  onTestFinished(stop);

  await vi.waitUntil(() => pids.length === 1, { timeout: 20_000 });
  process.kill(pids[0], "SIGKILL");
  await vi.waitUntil(() => pids.length === 2, { timeout: 20_000 });
  expect(isRunning(pids[1])).toBe(true);
  stop();
  await vi.waitUntil(() => pids[2] === 0, { timeout: 20_000 });
});
