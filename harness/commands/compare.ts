import { compareRuns } from "../compare/compare.js";
import type { Comparison } from "../compare/comparison.js";
import { findRecord } from "../record/run-reader.js";
import { judgeInLittleMemory } from "./judge.js";

/** Both records are judged again, so that a change in drainlab is not taken for one in the cluster. */
export async function compare(oldFolder: string, newFolder: string): Promise<Comparison> {
  const [oldRecord, newRecord] = [findRecord(oldFolder), findRecord(newFolder)];
  return compareRuns((await judgeInLittleMemory(oldRecord)).result, (await judgeInLittleMemory(newRecord)).result);
}
