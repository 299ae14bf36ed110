import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { RunResult } from "../analysis/result.js";
import { EnvironmentError, messageOf } from "../errors.js";
import { renderMarkdown } from "./markdown.js";

const FORMATS: Record<string, (result: RunResult) => string> = {
  "result.json": renderJson,
  "report.md": renderMarkdown,
};

export function renderJson(result: RunResult): string {
  return `${JSON.stringify(result, null, 2)}\n`;
}

export async function writeReports(outDir: string, result: RunResult): Promise<void> {
  for (const [name, render] of Object.entries(FORMATS)) {
    // Outside the try: a renderer that throws is a bug, not a fault of the machine.
    const content = render(result);
    try {
      await mkdir(outDir, { recursive: true });
      await writeFile(join(outDir, name), content);
    } catch (error) {
      throw new EnvironmentError(`Could not write ${join(outDir, name)}: ${messageOf(error)}`);
    }
  }
}
