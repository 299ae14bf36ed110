import { join } from "node:path";
import { expect, inject, onTestFinished, test } from "vitest";
import { expectAnswerInView } from "../report/testing/in-view.js";
import { drainlab, namespacesOfRuns, runFolder } from "../testing/drainlab.js";
import { deploySample, GRACEFUL_APP, removeNamespaces, WORK } from "../testing/users-cluster.js";

test.skipIf(inject("noCluster"))(
  "watch passes a graceful restart, and stays until the last old pod is gone",
  async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    onTestFinished(() => removeNamespaces("graceful"));
    await deploySample("graceful", GRACEFUL_APP);
    const restart = ["kubectl", "-n", "graceful", "rollout", "restart", "deployment/app"];
    const { exitCode, stdout } = await drainlab([
      "watch",
      "app",
      "-n",
      "graceful",
      ...WORK,
      "--duration",
      "3",
      "--out",
      run.out,
      "--",
      ...restart,
    ]);

    const [trial] = run.result().trials;
    expect(trial, stdout).toMatchObject({ verdict: "pass", terminations: 2, commandExitCode: 0, warnings: [] });
    expect(trial.proof.inFlightAtSignal).toBeGreaterThan(0);
    expect(exitCode).toBe(0);
    expect(await namespacesOfRuns()).toEqual({});
    await expectAnswerInView(join(run.out, "report.html"));
  },
);
