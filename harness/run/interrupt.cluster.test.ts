import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, GRACEFUL, namespacesOfRuns, runFolder } from "../testing/drainlab.js";

function start() {
  const run = runFolder({ defaults: GRACEFUL, variants: [{ name: "graceful" }] });
  onTestFinished(run.remove);
  return { ...run, running: drainlab(["run", run.file, "--verbose", "--out", run.out]) };
}

describe.skipIf(inject("noCluster"))("an interrupted run", () => {
  test("keeps its requests after Ctrl-C in the disruption, however often that is pressed", async () => {
    const { running, result, trial } = start();
    await running.says("disruption");
    running.kill("SIGINT");
    await running.says("cleaning up");
    running.kill("SIGINT");

    expect((await running).exitCode).toBe(130);
    expect(result()).toMatchObject({ complete: false, exitCode: 130 });
    expect(trial("graceful").verdict).toBe("inconclusive");
    for (const { sent } of trial("graceful").streams) expect(sent).toBeGreaterThan(0);
    expect(await namespacesOfRuns()).toEqual({});
  });

  test("hands the cluster to the run that waited for it, after SIGTERM while deploying", async () => {
    const first = start();
    await first.running.says("Using the running cluster");
    const [second, third] = [start(), start()];
    for (const { running } of [second, third]) await running.says("Waiting for another drainlab command");

    third.running.kill("SIGTERM");
    expect((await third.running).exitCode).toBe(143);
    expect(third.result()).toMatchObject({ complete: false, cluster: null, trials: [{ verdict: "inconclusive" }] });

    first.running.kill("SIGTERM");
    expect((await first.running).exitCode).toBe(143);
    const { exitCode, stderr } = await second.running;
    expect(stderr).not.toContain("left behind");
    expect(exitCode).toBe(0);
    expect(await namespacesOfRuns()).toEqual({});
  });
});
