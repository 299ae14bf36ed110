import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { packageFile } from "../basics/package-files.js";

/** A real run: four variants under a rollout and a poweroff. */
export const EXAMPLE = packageFile("reports", "example");

/** A folder that holds nothing but a copy of the example's `record/`, until the test ends. */
export function copyOfExample() {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-example-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  cpSync(join(EXAMPLE, "record"), join(folder, "record"), { recursive: true });
  const { rounds } = JSON.parse(readFileSync(join(folder, "record/run.json"), "utf8"));
  return {
    folder,
    /** Of a trial, from the record's own folder. */
    fileOf: (trial: string, name: string): string =>
      join(rounds.flatMap(({ trials }) => trials).find(({ id }) => id.endsWith(trial)).folder, name),
    edit(file: string, change: (text: string) => string | Buffer) {
      const path = join(folder, "record", file);
      writeFileSync(path, change(readFileSync(path, "utf8")));
    },
  };
}
