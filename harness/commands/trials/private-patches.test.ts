import { readFileSync, rmSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withPatches } from "../../analysis/patch/patches.js";
import { failing, fixWith, recorded } from "../../analysis/patch/testing/patched.js";
import { runs, workload } from "../../manifests/lint/testing/manifests.js";
import { SERVICE, verify } from "../../plan/own-service/testing/verify.js";
import { writePrivatePatches } from "./private-patches.js";

async function filesFor(...hook: string[]) {
  const plan = await verify([workload({ container: { lifecycle: runs(...hook) } }), SERVICE]);
  const fixes = [fixWith({ kind: "wait", seconds: 7 })];
  const { result, fixables } = failing(plan.trials, [fixes, fixes]);
  const judged = { result: withPatches(result, { trials: recorded(plan) }, fixables), fixables, timelines: new Map() };
  const files: string[] = [];
  await writePrivatePatches(plan, judged, { note: (note) => void files.push(note.split(" written to ")[1]) });
  onTestFinished(() => files.forEach((file) => rmSync(dirname(file), { recursive: true })));
  return files;
}

test("a patch with a secret is written once, where only the user can read it", async () => {
  const [file, ...others] = await filesFor("/stop", "--password", "hunter2x");
  expect(readFileSync(file, "utf8")).toContain("hunter2x");
  expect([statSync(dirname(file)).mode & 0o777, others]).toEqual([0o700, []]);
});

test("any other patch is only in the run's folder", async () => {
  expect(await filesFor("/stop")).toEqual([]);
});
