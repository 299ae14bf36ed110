import { join } from "node:path";
import { describe, expect, inject, test } from "vitest";
import { fixedVariant } from "../analysis/testing/as-printed.js";
import { run } from "../api/index.js";
import { readRun } from "../record/run-reader.js";
import { keptOnFailure } from "../testing/kept-on-failure.js";
import { shippedRun } from "../testing/shipped.js";

describe.skipIf(inject("noCluster"))("the fixes that the matrix prints for a rollout", () => {
  test("pass, applied together and as printed", { timeout: 1_800_000 }, async () => {
    const matrix = await shippedRun("matrix");
    const rollouts = matrix.trials.filter(({ disruption }) => disruption === "rollout");
    expect(rollouts).toHaveLength(11);
    expect(rollouts.filter(({ outcome }) => outcome !== "expected")).toEqual([]);

    const { trials } = await readRun(join(matrix.folder, "record"));
    const variants = rollouts
      .filter(({ findings }) => findings.length > 0)
      .map((broken) => fixedVariant(broken, trials.find(({ id }) => id === broken.id).settings));
    expect(variants.length).toBeGreaterThanOrEqual(9);

    const scenario = { name: "fixed", workload: { app: "node" }, disruptions: ["rollout"], repeat: 2, variants };
    const fixed = await run(scenario as never, { retryInconclusive: true, out: keptOnFailure() });
    expect(fixed).toEndAsExpected();
    expect(fixed.trials).toMatchObject(variants.map(({ name }) => ({ variant: name, verdict: "pass", findings: [] })));
  });
});
