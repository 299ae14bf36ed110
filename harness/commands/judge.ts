import { judgeRun, type JudgedRun } from "../analysis/run.js";
import { collectGarbageSooner } from "../basics/memory.js";
import type { Sharing } from "../secrets/redact.js";

/** It changes how the whole process collects garbage, so it is only for drainlab's own, once no trial is left. */
export function judgeInLittleMemory(recordFolder: string, sharing?: Sharing): Promise<JudgedRun> {
  collectGarbageSooner();
  return judgeRun(recordFolder, sharing);
}
