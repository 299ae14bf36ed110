import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { cachedBuild, findBuild, type BuildKey } from "./cache.js";

const KEY: BuildKey = { kind: "node-image", inputs: { version: 1 } };
const build = (folder: string) => writeFile(join(folder, "content"), "");

let home: string;
beforeEach(async () => {
  home = await mkdtemp(join(tmpdir(), "drainlab-cache-"));
});
afterEach(() => rm(home, { recursive: true, force: true }));

/** A build that never returns leaves on disk what a killed process would. */
function cutOff(key: BuildKey): Promise<string> {
  return new Promise((resolve) => {
    void cachedBuild(home, key, async (folder) => {
      await mkdir(join(folder, "half-made"));
      resolve(folder);
      await new Promise(() => {});
    });
  });
}

test("builds once", async () => {
  const counted = vi.fn(build);
  expect(findBuild(home, KEY)).toBeUndefined();
  const folder = await cachedBuild(home, KEY, counted);
  expect(await cachedBuild(home, KEY, counted)).toBe(folder);
  expect(findBuild(home, KEY)).toBe(folder);
  expect(counted).toHaveBeenCalledOnce();
});

test("a build that was cut off is not found, and is made again from nothing", async () => {
  await cutOff(KEY);
  expect(findBuild(home, KEY)).toBeUndefined();
  const entries = await readdir(await cachedBuild(home, KEY, build));
  expect(entries).toContain("content");
  expect(entries).not.toContain("half-made");
});

test("a build that fails leaves nothing", async () => {
  const failing = cachedBuild(home, KEY, async (folder) => {
    await build(folder);
    throw new Error("no space left");
  });
  await expect(failing).rejects.toThrow("no space left");
  expect(await readdir(join(home, "builds"))).toEqual([]);
});

test("changed inputs build again, after the old build has gone", async () => {
  const old = await cachedBuild(home, KEY, build);
  const fresh = await cachedBuild(home, { ...KEY, inputs: { version: 2 } }, async () => {
    expect(existsSync(old)).toBe(false);
  });
  expect(fresh).not.toBe(old);
});

test("finished builds of other kinds stay, even where one name begins with the other", async () => {
  const folders = [];
  for (const kind of ["node-image-base", "node", "node-image"]) {
    folders.push(await cachedBuild(home, { ...KEY, kind }, build));
  }
  expect(folders.filter(existsSync)).toEqual(folders);
});

test("cut-off builds of other kinds go, even when nothing needs building", async () => {
  await cachedBuild(home, KEY, build);
  const abandoned = await cutOff({ kind: "tool", inputs: 1 });
  await cachedBuild(home, KEY, build);
  expect(existsSync(abandoned)).toBe(false);
});
