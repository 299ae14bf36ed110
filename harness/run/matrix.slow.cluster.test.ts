import { describe, expect, inject, onTestFinished, test } from "vitest";
import { expectCausesFound } from "../testing/causes.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { expectRestored } from "../testing/nodes.js";

describe.skipIf(inject("noCluster"))("the whole shutdown matrix", () => {
  test("ends as expected under every disruption, and only graceful passes", { timeout: 1_800_000 }, async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    const { exitCode, stdout, stderr } = await drainlab(["run", "--out", run.out]);
    console.log(stdout, stderr);

    const { trials } = run.result();
    expect(trials).toHaveLength(3 * 11 + 1);
    expect(exitCode).toBe(0);
    expect(stdout).toMatch(/Variant .* rollout +drain +poweroff +drain\+poweroff/);
    expect(
      trials.filter(({ verdict }) => verdict === "pass").map(({ variant, disruption }) => `${variant} ${disruption}`),
    ).toEqual(["graceful rollout", "graceful drain", "graceful drain+poweroff"]);
    await expectCausesFound(run.out);
    await expectRestored();
  });
});
