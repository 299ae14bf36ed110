import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { JudgedRun } from "../analysis/run.js";
import { EnvironmentError, messageOf } from "../basics/errors.js";
import { renderHtml } from "./html/page.js";
import { renderJson } from "./json.js";
import { renderJunit } from "./junit.js";
import { renderMarkdown } from "./markdown.js";
import { removePatches } from "./patch-files.js";

const FORMATS: Record<string, (run: JudgedRun) => string> = {
  "result.json": ({ result }) => renderJson(result),
  "report.html": renderHtml,
  "report.md": ({ result }) => renderMarkdown(result),
  "junit.xml": ({ result }) => renderJunit(result),
};

/** Where a run goes unless `--out` says otherwise. */
export function defaultFolder(name: string): string {
  return join("reports", `${new Date().toISOString().slice(0, 19).replaceAll(":", "-")}-${name}`);
}

export async function writeReports(outDir: string, run: JudgedRun): Promise<void> {
  for (const [name, render] of Object.entries(FORMATS)) await writeReport(outDir, name, render(run));
  await removePatches(outDir);
  const patches = new Map(run.result.trials.flatMap(({ patch }) => (patch ? [[patch.file, patch.text]] : [])));
  for (const [name, text] of patches) await writeReport(outDir, name, text);
}

export async function writeReport(outDir: string, name: string, content: string): Promise<void> {
  try {
    await mkdir(dirname(join(outDir, name)), { recursive: true });
    await writeFile(join(outDir, name), content);
  } catch (error) {
    throw new EnvironmentError(`Could not write ${join(outDir, name)}: ${messageOf(error)}`);
  }
}

/** A run's folder is often uploaded, so a file that must hold a secret goes where only this user can read it. */
export async function writePrivately(name: string, content: string): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "drainlab-private-")).catch((error: unknown) => {
    throw new EnvironmentError(`Could not write ${name} to ${tmpdir()}: ${messageOf(error)}`);
  });
  await writeReport(folder, name, content);
  return join(folder, name);
}
