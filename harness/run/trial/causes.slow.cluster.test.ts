import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { pairsOf } from "../../../bench/agreement.js";
import { waitFor } from "../../basics/wait.js";
import { disrupted } from "../../testing/disrupted.js";
import { drainlab, GRACEFUL, kubectl, namespacesOfRuns, runFolder } from "../../testing/drainlab.js";
import { containerPatch } from "../../testing/patches.js";

const failsWith = (cause: string) => ({ verdict: "fail", because: [cause] });

/** The causes of a variant's failures, with the whole record and with a blinded one. */
async function causesOf(out: string, variant: string) {
  const pairs = (await pairsOf(join(out, "record"))).filter(({ trial }) => trial.split("/")[1] === variant);
  return ["seen", "blind"].map((view) => [...new Set(pairs.map((pair) => pair[view].cause))]);
}

describe.skipIf(inject("noCluster"))("causes that the matrix does not have", () => {
  test("a rollout that leaves no pod, and one whose pods are Ready too soon", async () => {
    const slowStart = containerPatch({ command: ["sh", "-c", "sleep 3; exec node server.js"], readinessProbe: null });
    const run = await disrupted("rollout", {
      variants: [
        {
          name: "recreate",
          patches: [{ spec: { strategy: { type: "Recreate", rollingUpdate: null } } }],
          expect: failsWith("no-ready-endpoint"),
        },
        { name: "too-soon", patches: [slowStart], expect: failsWith("not-listening-yet") },
      ],
    });
    expect(await causesOf(run.folder, "too-soon")).toEqual([["not-listening-yet"], ["not-listening-yet"]]);
    expect(run.trial("recreate").causes).not.toHaveProperty("unexplained");
  });

  test("a pod that crashes while another stops is unexplained", async () => {
    const set = { ...GRACEFUL, pid1: "init", replicas: 3, preStop: "15s" };
    const run = runFolder({ disruptions: ["scale-in"], variants: [{ name: "crash", set, expect: "fail" }] });
    onTestFinished(run.remove);
    const running = drainlab(["run", run.file, "--verbose", "--out", run.out]);
    await running.says(": disruption");
    const namespace = (await namespacesOfRuns()).crash;
    const bystander = await waitFor(
      async () => {
        const { items } = JSON.parse(await kubectl("-n", namespace, "get", "pods", "--output=json"));
        const staying = items.filter(({ metadata }) => !metadata.deletionTimestamp);
        return staying.length < items.length && staying[0].metadata.name;
      },
      { timeoutMs: 10_000 },
    );
    // -1 is every other process of that pod. The container's end may take this command with it.
    const killServer = ["node", "-e", "process.kill(-1, 'SIGKILL')"];
    await kubectl("-n", namespace, "exec", bystander, "--", ...killServer).catch(console.log);

    const { exitCode, stdout } = await running;
    console.log(stdout);
    expect(exitCode).toBe(0);
    expect(await causesOf(run.out, "crash")).toEqual([["unexplained"], ["unexplained"]]);
  });
});
