import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { announceChange, forgetChange, readJournal } from "./journal.js";

test("the journal lists each change once, oldest first, until it is undone", () => {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const state = { folder };
  const [cordonA, cordonB] = ["a", "b"].map((node) => ({ kind: "cordon", node }));
  const power = { kind: "power", node: "a", restartPolicy: "on-failure:1" };
  expect(readJournal(state)).toEqual([]);

  for (const change of [cordonA, cordonB, power, { ...power, restarted: true }]) announceChange(state, change);
  expect(readJournal(state)).toEqual([cordonA, cordonB, { ...power, restarted: true }]);
  forgetChange(state, cordonA);
  forgetChange(state, power);
  expect(readJournal(state)).toEqual([cordonB]);
});
