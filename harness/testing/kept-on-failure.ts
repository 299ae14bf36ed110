import { onTestFinished } from "vitest";
import { runFolder } from "./drainlab.js";

/** Where a test's run goes. After a failure it stays, since the matcher's message names its report. */
export function keptOnFailure() {
  const { out, remove } = runFolder();
  onTestFinished(remove);
  return out;
}
