import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { onTestFinished } from "vitest";
import { InputError } from "../../errors.js";
import { planRun, type Overrides } from "../plan.js";
import type { Trial } from "../trial.js";

export type Files = Record<string, string | Uint8Array>;

/** Two lines, so what follows starts on line 3. */
export const HEAD = "formatVersion: 1\nname: s\n";

/** A scenario whose variants start on line 4, one on each line. */
export function withVariants(...variants: string[]): string {
  return `${HEAD}variants:\n${variants.map((variant) => `  - ${variant}\n`).join("")}`;
}

/** A folder that lasts for one test. */
export function folderWith(files: Files): string {
  const folder = mkdtempSync(join(tmpdir(), "drainlab-scenario-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export const planTrials = async (sources: string[], overrides: Overrides) => (await planRun(sources, overrides)).trials;

/** Plans `s.yaml`, which may name the other files. Problems come back without the folder's path. */
export async function plan(input: string | Files, overrides: Overrides = {}): Promise<Trial[]> {
  const folder = folderWith(typeof input === "string" ? { "s.yaml": input } : input);
  try {
    return await planTrials([join(folder, "s.yaml")], overrides);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => problem.replaceAll(folder + sep, "")));
  }
}

export async function problemsOf(planning: Promise<Trial[]>): Promise<readonly string[]> {
  try {
    await planning;
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
  return [];
}
