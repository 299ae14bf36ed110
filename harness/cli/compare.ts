import { compareRuns } from "../compare/compare.js";
import { findRecord } from "../record/run-reader.js";
import { renderComparison } from "../report/comparison.js";
import { renderJson } from "../report/json.js";
import { judgeInLittleMemory } from "./judge.js";
import { terminalStyle } from "./terminal-style.js";

/** Both records are judged again, so that a change in drainlab is not taken for one in the cluster. */
export async function compare(oldFolder: string, newFolder: string, flags: { json?: boolean }): Promise<number> {
  const [oldRecord, newRecord] = [findRecord(oldFolder), findRecord(newFolder)];
  const comparison = compareRuns(
    (await judgeInLittleMemory(oldRecord)).result,
    (await judgeInLittleMemory(newRecord)).result,
  );
  process.stdout.write(flags.json ? renderJson(comparison) : renderComparison(comparison, terminalStyle()));
  return comparison.exitCode;
}
