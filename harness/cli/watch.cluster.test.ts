import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, namespacesOfRuns, runFolder } from "../testing/drainlab.js";
import { deploySample, GRACEFUL_APP, removeNamespaces } from "../testing/users-cluster.js";

describe.skipIf(inject("noCluster"))("watch", () => {
  beforeAll(() =>
    Promise.all([deploySample("graceful", GRACEFUL_APP), deploySample("shell", { pid1: "shell", graceSeconds: 6 })]),
  );
  afterAll(() => removeNamespaces("graceful", "shell"));

  async function watch(namespace: string, ...command: string[]) {
    const run = runFolder();
    onTestFinished(run.remove);
    const requests = ["--method", "POST", "--path", "/work?ms=50", "--slow-path", "/work?ms=2000"];
    const ended = await drainlab([
      "watch",
      "app",
      "-n",
      namespace,
      ...requests,
      "--duration",
      "3",
      "--out",
      run.out,
      "--",
      ...command,
    ]);
    return { ...ended, trial: run.result().trials[0] };
  }
  const restart = (namespace: string) =>
    watch(namespace, "kubectl", "-n", namespace, "rollout", "restart", "deployment/app");

  test("fails a restart of a server under a shell", async () => {
    const { trial, exitCode, stdout } = await restart("shell");
    expect(trial, stdout).toMatchObject({ verdict: "fail", terminations: 2, causes: { killed: expect.any(Number) } });
    expect(trial.findings.map(({ id }) => id)).toContain("signal-ignored");
    expect(exitCode).toBe(1);
  });

  test("passes a graceful one, and stays until the last old pod is gone", async () => {
    const { trial, exitCode, stdout } = await restart("graceful");
    expect(trial, stdout).toMatchObject({ verdict: "pass", terminations: 2, commandExitCode: 0, warnings: [] });
    expect(trial.proof.inFlightAtSignal).toBeGreaterThan(0);
    expect(exitCode).toBe(0);
  });

  test("is inconclusive around a command that changes nothing", async () => {
    const { trial, exitCode } = await watch("graceful", "true");
    expect(trial.inconclusiveReasons).toEqual([expect.stringContaining("No pod was replaced")]);
    expect(exitCode).toBe(3);
    expect(await namespacesOfRuns()).toEqual({});
  });
});
