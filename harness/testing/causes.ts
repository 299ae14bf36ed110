import { join } from "node:path";
import { expect } from "vitest";
import { agreementOf, pairsOf } from "../../bench/agreement.js";

/** Of a real run's failures 98% have a cause, and timing alone gives 95% of them the one that was observed. */
export async function expectCausesFound(runFolder: string) {
  const { failed, explained, compared, agreed } = agreementOf(await pairsOf(join(runFolder, "record")));
  expect(explained / failed).toBeGreaterThanOrEqual(0.98);
  // Most need conntrack or the app's log to be observed, so this also shows that both were recorded.
  expect(compared / failed).toBeGreaterThan(0.5);
  expect(agreed / compared).toBeGreaterThanOrEqual(0.95);
}
