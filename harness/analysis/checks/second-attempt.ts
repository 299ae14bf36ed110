import type { Check, Suspicion } from "../../model/result.js";
import { counted } from "../../text/quantities.js";
import { unknownIf } from "./checker.js";

export const SECOND_ATTEMPT = "second-attempt";

/** This checker has no row in the table: it compares two judged attempts, so attempts.ts asks it. */
export function secondAttempt({ repeatsToClear }: Suspicion, cleanRepeats: number): Check {
  const reason =
    `The first attempt may have shown a real fault, which ${counted(cleanRepeats, "clean repeat")} cannot rule out. ` +
    `Run the trial again with --repeat ${repeatsToClear}.`;
  return { id: SECOND_ATTEMPT, ...unknownIf(cleanRepeats < repeatsToClear && reason) };
}
