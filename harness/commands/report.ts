import { basename, join, resolve } from "node:path";
import type { OptionsOf } from "../options/commands.js";
import { findRecord } from "../record/run-reader.js";
import { withFreePatchNames } from "../report/patch-files.js";
import { writeReports } from "../report/write.js";
import type { Events } from "./events.js";
import { judgeInLittleMemory } from "./judge.js";
import type { StoredRun } from "./trials/record.js";

export async function report(
  runFolder: string,
  { out, includeLogs }: OptionsOf<"report">,
  events: Pick<Events, "judged">,
): Promise<StoredRun> {
  const recordFolder = findRecord(runFolder);
  const folder = out ?? (basename(resolve(recordFolder)) === "record" ? join(recordFolder, "..") : recordFolder);
  const judged = await withFreePatchNames(folder, await judgeInLittleMemory(recordFolder, { includeLogs }));
  // The caller hears the verdicts first, so that it has them even if the folder cannot be written to.
  events.judged?.(judged.result, folder);
  await writeReports(folder, judged);
  return { folder, result: judged.result };
}
