import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { expectRestored } from "../testing/nodes.js";

describe.skipIf(inject("noCluster"))("the incidents", () => {
  test("each is broken for its stated reason, and its fix passes", { timeout: 1_500_000 }, async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    const { exitCode, stdout } = await drainlab(["run", "incidents", "--out", run.out]);
    console.log(stdout);
    const { trials } = run.result();
    expect(trials).toHaveLength(28);
    for (const { id, variant, verdict, outcome } of trials)
      expect.soft([verdict, outcome], id).toEqual([variant === "broken" ? "fail" : "pass", "expected"]);
    expect(exitCode).toBe(0);

    const lagOf = (id) => Math.max(...trials.find((trial) => trial.id === id).shutdowns.map((it) => it.routeLagMs));
    expect(lagOf("cloud-balancer-lag/fixed/rollout")).toBeGreaterThan(16_000);
    await expectRestored();
  });
});
