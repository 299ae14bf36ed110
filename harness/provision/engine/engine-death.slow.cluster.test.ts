import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../basics/wait.js";
import { drainlabHome } from "../../cluster/host/context.js";
import { drainlab, runFolder, succeed } from "../../testing/drainlab.js";
import { cannotStartOwnEngine, hostState } from "../../testing/host.js";
import { ownEnginePid } from "./own.js";

describe.skipIf(await cannotStartOwnEngine())("after drainlab's own engine has died", () => {
  afterAll(() => succeed(["cluster", "down"]));

  test("the next run works, and leaves the host as it was", async () => {
    const before = hostState();
    await succeed(["cluster", "up"]);
    process.kill(ownEnginePid(drainlabHome()), "SIGKILL");
    const nodesDied = () => !hostState().processes.some(({ command }) => /kubelet|dockerd/.test(command[0]));
    expect(await waitFor(nodesDied, { timeoutMs: 60_000, intervalMs: 1000 })).toBe(true);

    const run = runFolder();
    onTestFinished(run.remove);
    const { exitCode, stdout, stderr } = await drainlab(["run", "quick", "--out", run.out]);
    expect(stderr).toContain("no longer answers");
    expect(exitCode, stdout + stderr).toBe(0);
    expect(hostState()).toEqual(before);
  });
});
