import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { runFolder } from "../../testing/drainlab.js";
import { ownEnginePid, stopOwnEngine } from "./own.js";

test.skipIf(process.platform !== "linux")("a stale process id never gets an unrelated process killed", async () => {
  const { folder: home, remove } = runFolder();
  onTestFinished(remove);
  const stranger = execa("sleep", ["30"], { reject: false });
  mkdirSync(join(home, "engine"));
  writeFileSync(join(home, "engine/pid"), `${stranger.pid}`);

  expect(ownEnginePid(home)).toBeUndefined();
  await stopOwnEngine(home);
  stranger.kill("SIGTERM");
  expect((await stranger).signal).toBe("SIGTERM");
});
