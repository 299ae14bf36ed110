import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, sep } from "node:path";
import { onTestFinished } from "vitest";
import { InputError } from "../../basics/errors.js";
import type { Trial } from "../../model/trial.js";
import type { Overrides } from "../../plan/options/flags.js";
import { planRun, type Plan } from "../../plan/plan.js";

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

/** Plans `s.yaml`, which may name the other files. */
export async function plan(input: string | Files, overrides: Overrides = {}): Promise<Trial[]> {
  return (await planFiles(typeof input === "string" ? { "s.yaml": input } : input, ["s.yaml"], overrides)).trials;
}

/** Problems come back without the folder's path. */
export async function planFiles(files: Files, sources: string[], overrides: Overrides = {}): Promise<Plan> {
  const folder = folderWith(files);
  try {
    return await planRun(
      sources.map((source) => join(folder, source)),
      overrides,
    );
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(error.problems.map((problem) => problem.replaceAll(folder + sep, "")));
  }
}

export async function problemsOf(planning: Promise<unknown>): Promise<readonly string[]> {
  try {
    await planning;
  } catch (error) {
    if (error instanceof InputError) return error.problems;
    throw error;
  }
  return [];
}
