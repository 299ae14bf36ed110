import { EXIT } from "../../basics/errors.js";
import { keepAsLastGreen, openLastGreen } from "../../compare/last-green-folder.js";
import { exitCodeAfter, sinceLastGreen, type SinceLastGreen } from "../../compare/last-green.js";
import type { RunResult } from "../../model/result.js";
import { renderSinceAsMarkdown } from "../../report/comparison.js";
import { renderJson } from "../../report/json.js";
import { writeReport } from "../../report/write.js";
import type { Events } from "../events.js";

export interface StoredRun {
  folder: string;
  result: RunResult;
  /** Set if `--last-green` had a run to compare with. */
  comparison?: SinceLastGreen;
}

interface Setup {
  lastGreen: string;
  /** Where the run will be stored. */
  out: string;
  signal: AbortSignal;
  events: Events;
}

/** Checks the folder, makes the run, compares it, and keeps it if it is green. It tells the caller the verdicts. */
export async function againstLastGreen(
  { lastGreen, out, signal, events }: Setup,
  makeRun: () => Promise<StoredRun>,
): Promise<StoredRun> {
  const green = await openLastGreen(lastGreen, out);
  const { folder, result: alone } = await makeRun();
  const comparison = sinceLastGreen(green, alone);
  const result = { ...alone, exitCode: exitCodeAfter(alone, comparison) };
  events.judged?.(result, folder);
  if (comparison) {
    events.compared?.(comparison);
    await writeReport(folder, "result.json", renderJson(result));
    await writeReport(folder, "comparison.json", renderJson(comparison));
    await writeReport(folder, "comparison.md", renderSinceAsMarkdown(comparison));
  } else if (result.complete) events.note(`${lastGreen} has no green run of these trials to compare with yet`);

  if (result.exitCode === EXIT.expected && !signal.aborted) {
    await keepAsLastGreen(lastGreen, folder, result);
    events.note(`Kept in ${lastGreen} as the last green run`);
  }
  return { folder, result, comparison };
}
