import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { kubeconfigPath, writeState } from "../harness/cluster/state.js";
import { interruptedNight, newNight, runningClusterId, saveNight, stepsLeft } from "./stored.js";

const ended = (name: string, exitCode = 0) => ({ name, exitCode, summary: "", details: "", durationMs: 90_000 });

function night(...results: ReturnType<typeof ended>[]) {
  const out = mkdtempSync(join(tmpdir(), "drainlab-night-"));
  onTestFinished(() => rmSync(out, { recursive: true }));
  return { ...newNight(out, ["protocols", "claims"], { kubernetes: "1.33.7" }), results };
}

test("a night goes on after the steps that ended, and one that was red stays red", async () => {
  const first = night(ended("protocols", 1));
  await saveNight(first);
  const resumed = await interruptedNight(first.out);
  expect(resumed).toEqual(first);
  expect(stepsLeft(resumed).map(({ name }) => name)).toEqual(["protocols-gateway", "claims", "claims-tests"]);
  expect(readFileSync(join(first.folder, "summary.md"), "utf8")).toMatch(
    /nightly: RED[^]*protocols \| RED \| 1.5 min[^]*claims \| NOT RUN/,
  );
});

test("what the interrupted step had recorded is kept, each time", async () => {
  const first = night();
  await saveNight(first);
  for (const text of ["one", "two"]) {
    mkdirSync(join(first.folder, "protocols"));
    writeFileSync(join(first.folder, "protocols", "record"), text);
    await interruptedNight(first.out);
  }
  const kept = readdirSync(first.folder).filter((name) => name.startsWith("protocols"));
  expect(kept.map((name) => [name, readFileSync(join(first.folder, name, "record"), "utf8")])).toEqual([
    ["protocols-interrupted-1", "one"],
    ["protocols-interrupted-2", "two"],
  ]);
});

test("only the newest night goes on, and only if it has steps left", async () => {
  const older = night();
  await expect(interruptedNight(older.out)).rejects.toThrow("has no night to go on with");
  await saveNight(older);
  const results = stepsLeft(older).map(({ name }) => ended(name));
  await saveNight({ ...older, folder: join(older.out, "nights", "9999-night"), results });
  await expect(interruptedNight(older.out)).rejects.toThrow("has run to its end");
});

test("a night can tell its own cluster from one that was started since", async () => {
  const first = night();
  const kubeconfig = kubeconfigPath(first.out);
  async function start(certificate: string) {
    await writeState(first.out, { name: "drainlab-1", kubeconfig, kept: true } as never);
    writeFileSync(kubeconfig, certificate);
    return runningClusterId(first.out);
  }
  expect(await runningClusterId(first.out)).toBeUndefined();
  await saveNight({ ...first, cluster: await start("one") });
  const { cluster } = await interruptedNight(first.out);
  expect(await runningClusterId(first.out)).toBe(cluster);
  expect(await start("two")).not.toBe(cluster);
});
