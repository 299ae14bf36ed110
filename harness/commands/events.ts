import type { SinceLastGreen } from "../compare/last-green.js";
import type { RunResult } from "../model/result.js";
import type { Progress } from "../run/progress.js";
import type { Sharing } from "../secrets/redact.js";

/** What a command tells or asks its caller while it works. A command prints nothing itself. */
export interface Events extends Progress, Pick<Sharing, "onLeftOut"> {
  /** The verdicts are known, and `folder` is for the reports. The command may still have to wait, as for the user's own. */
  judged?(result: RunResult, folder: string): void;
  /** Follows `judged`, if `--last-green` had a run to compare with. */
  compared?(comparison: SinceLastGreen): void;
  /** Asks the user a question of yes or no. A caller that has nobody to ask leaves it out. */
  confirm?(question: string, signal: AbortSignal): Promise<boolean>;
}
