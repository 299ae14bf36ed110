import { setFlagsFromString } from "node:v8";
import { judgeRun, type JudgedRun } from "../analysis/run.js";
import type { Sharing } from "../secrets/redact.js";

/** It changes how the whole process collects garbage, so it is only for drainlab's own, once no trial is left. */
export function judgeInLittleMemory(recordFolder: string, sharing?: Sharing): Promise<JudgedRun> {
  // Where memory is plenty, V8 lets the heap grow to four times what is in use before it collects.
  setFlagsFromString("--heap-growing-percent=20");
  return judgeRun(recordFolder, sharing);
}
