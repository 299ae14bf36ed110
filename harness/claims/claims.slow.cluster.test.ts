import { describe, expect, inject, test } from "vitest";
import { expectRestored } from "../testing/nodes.js";
import { shippedRun } from "../testing/shipped.js";

describe.skipIf(inject("noCluster"))("drainlab run claims", () => {
  test("answers every claim that expects an answer, and restores the cluster", { timeout: 1_800_000 }, async () => {
    const run = await shippedRun("claims");
    expect(run).toEndAsExpected();

    const { claims } = run;
    expect(claims).toHaveLength(27);
    expect(claims.filter(({ id, holds, expected }) => id !== "stuck-on-runtime" && holds !== expected)).toEqual([]);
    await expectRestored();
  });
});
