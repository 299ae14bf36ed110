import { basename, join, resolve } from "node:path";
import { findRecord } from "../record/run-reader.js";
import { renderJson } from "../report/json.js";
import { renderTerminal } from "../report/terminal.js";
import { writeReports } from "../report/write.js";
import { plainLine } from "../text/plain-text.js";
import { judgeInLittleMemory } from "./judge.js";
import { terminalStyle } from "./terminal-style.js";

export interface ReportFlags {
  out?: string;
  json?: boolean;
  includeLogs?: boolean;
}

export async function report(runFolder: string, flags: ReportFlags): Promise<number> {
  const recordFolder = findRecord(runFolder);
  const judged = await judgeInLittleMemory(recordFolder, flags);
  const { result } = judged;
  // First, so that a folder which cannot be written to still gives its results.
  process.stdout.write(flags.json ? renderJson(result) : renderTerminal(result, terminalStyle()));
  const out = flags.out ?? (basename(resolve(recordFolder)) === "record" ? join(recordFolder, "..") : recordFolder);
  await writeReports(out, judged);
  console.error(plainLine(`Written to ${out}: open report.html`));
  return result.exitCode;
}
