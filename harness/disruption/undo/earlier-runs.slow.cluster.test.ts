import { describe, expect, inject, onTestFinished, test } from "vitest";
import { sleep } from "../../basics/wait.js";
import { drainlab, GRACEFUL, kubectl, namespacesOfRuns, runFolder, succeed } from "../../testing/drainlab.js";
import { expectRestored, journal, victimNode } from "../../testing/nodes.js";

async function stoppedDuring(disruption, signal) {
  const run = runFolder({ disruptions: [disruption], defaults: GRACEFUL, variants: [{ name: "graceful" }] });
  onTestFinished(run.remove);
  const running = drainlab(["run", run.file, "--verbose", "--out", run.out]);
  await running.says("disruption");
  await sleep(4000);
  running.kill(signal);
  return running;
}

describe.skipIf(inject("noCluster"))("a run that is stopped while a node is disrupted", () => {
  test.each([
    ["drain", "a cordon on"],
    ["poweroff", "the stopped node"],
  ])("kill -9 during a %s is undone by cleanup, which touches nothing else", async (disruption, leftover) => {
    await kubectl("create", "namespace", "drainlab-of-a-user");
    onTestFinished(() => kubectl("delete", "namespace", "drainlab-of-a-user"), 120_000);
    await stoppedDuring(disruption, "SIGKILL");
    expect(await journal()).toHaveLength(1);
    expect(await namespacesOfRuns()).not.toEqual({});

    expect(await succeed(["cleanup"])).toContain(`${leftover} ${await victimNode()}`);
    await expectRestored();
    expect(await kubectl("get", "namespace", "drainlab-of-a-user")).toContain("Active");
  });

  test("cleanup leaves a cordon that is not drainlab's", async () => {
    const node = await victimNode();
    await kubectl("cordon", node);
    onTestFinished(() => kubectl("uncordon", node), 60_000);
    expect(await succeed(["cleanup"])).toBe("Nothing was left behind.");
    expect(await kubectl("get", "node", node)).toContain("SchedulingDisabled");
  });

  test("the next run notices what kill -9 left, and says so", async () => {
    await stoppedDuring("drain", "SIGKILL");
    const run = runFolder({ defaults: GRACEFUL, variants: [{ name: "graceful" }] });
    onTestFinished(run.remove);
    const { exitCode, stderr } = await drainlab(["run", run.file, "--out", run.out]);
    expect(stderr).toMatch(/an earlier run left behind: a cordon on .*, \d namespaces/);
    expect(exitCode).toBe(0);
    await expectRestored();
  });

  test("Ctrl-C during a poweroff brings the node back by itself", async () => {
    expect((await stoppedDuring("poweroff", "SIGINT")).exitCode).toBe(130);
    await expectRestored();
  });
});
