import { execa } from "execa";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, namespacesOfRuns, runFolder } from "../../testing/drainlab.js";

describe.skipIf(inject("noCluster"))("far more load than two cores carry", () => {
  test.each([1, 2, 3])("does not make `graceful` fail (%i of 3)", async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    // The traffic alone is not too much for a fast machine, so other work takes a core.
    const otherWork = execa(process.execPath, ["--eval", "for (;;);"], { reject: false });
    onTestFinished(() => void otherWork.kill());
    const { stdout } = await drainlab([
      "run",
      "--disruption",
      "rollout",
      "--parallel",
      "11",
      "--rate",
      "15",
      "--out",
      run.out,
    ]);
    console.log(stdout);

    expect(run.result().complete).toBe(true);
    expect(["pass", "inconclusive"]).toContain(run.trial("graceful").verdict);
    expect(await namespacesOfRuns()).toEqual({});
  });
});
