import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { expectRestored } from "../testing/nodes.js";

describe.skipIf(inject("noCluster"))("drainlab run claims", () => {
  test("answers every claim that expects an answer, and restores the cluster", { timeout: 1_800_000 }, async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    const { exitCode, stdout } = await drainlab(["run", "claims", "--out", run.out]);
    console.log(stdout);

    const { claims } = run.result();
    expect(claims).toHaveLength(27);
    expect(claims.filter(({ id, holds, expected }) => id !== "stuck-on-runtime" && holds !== expected)).toEqual([]);
    expect(exitCode).toBe(0);
    await expectRestored();
  });
});
