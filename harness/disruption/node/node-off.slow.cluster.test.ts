import { describe, expect, inject, onTestFinished, test } from "vitest";
import { waitFor } from "../../basics/wait.js";
import { drainlabHome } from "../../cluster/host/context.js";
import { readState } from "../../cluster/state.js";
import { disrupted, expectOnePodOnVictimNode } from "../../testing/disrupted.js";
import { drainlab, GRACEFUL, runFolder } from "../../testing/drainlab.js";
import { engine, expectRestored, victimNode } from "../../testing/nodes.js";

const CRITICAL = { priorityClass: "system-cluster-critical", preStop: "none" };

// After the second and last repeat, the node comes back with the clean-up, which `disrupted` checks.
const restoredAfter = (index) => (index === 0 ? ["restored"] : []);

describe.skipIf(inject("noCluster"))("a node that goes off", () => {
  test("poweroff stops ordinary pods and then critical ones, on every repeat", async () => {
    const run = await disrupted("poweroff", {
      variants: [
        { name: "ordinary", expect: { verdict: "fail", because: ["endpoints-stayed-ready"] } },
        { name: "critical", set: { ...CRITICAL, onSignal: "exit" }, expect: "fail" },
      ],
    });
    const critical = await run.repeatsOf("critical");
    for (const [index, repeat] of (await run.repeatsOf("ordinary")).entries()) {
      expectOnePodOnVictimNode(repeat);
      expect(repeat.nodeActions).toEqual(["poweroff", "off", ...restoredAfter(index)]);
      expect(repeat.nodeStates.at(-1).message).toContain("node is shutting down");
      expect(critical[index].ofVictims("app", "signal")[0].atMs).toBeGreaterThan(
        repeat.ofVictims("app", "exit")[0].atMs,
      );
    }
    expect((await drainlab(["report", run.folder])).stdout).toContain("Drain the node first");
  });

  test("poweroff leaves a pod that uses up the budget ready until it is evicted", async () => {
    // Not `sigkill`: the runtime stops as the budget ends, and only sometimes reports the exit first.
    const because = ["killed", "endpoints-stayed-ready", "node-unreachable"];
    const run = await disrupted("poweroff", {
      repeat: 1,
      variants: [{ name: "last", set: { ...CRITICAL, onSignal: "none" }, expect: { verdict: "fail", because } }],
    });
    const { repeats, recoveries, findings } = run.trial("last");
    expect(repeats).toBe(1);
    expect(recoveries[0].endpointsGoneMs).toBeGreaterThan(recoveries[0].nodeUnknownMs);
    expect(findings.find(({ id }) => id === "endpoints-stayed-ready").message).toContain("until it is evicted");
  });

  test("drain+poweroff loses nothing", async ({ skip }) => {
    const { nodeImage } = await readState(drainlabHome());
    skip(nodeImage === "packages", "left out: on nodes made from packages, machines have stopped dead in this step");
    const run = await disrupted("drain+poweroff", { variants: [{ name: "graceful" }] });
    for (const [index, repeat] of (await run.repeatsOf("graceful")).entries()) {
      expectOnePodOnVictimNode(repeat);
      expect(repeat.nodeActions).toEqual(["cordon", "poweroff", "off", ...restoredAfter(index)]);
    }
  });

  test("poweroff is inconclusive where the kubelet holds no inhibitor lock", async () => {
    const node = await victimNode();
    const onNode = (script) => engine("exec", node, "sh", "-c", script);
    const holdsLock = async () => (await onNode("systemd-inhibit --list")).includes("kubelet");
    const config = "/var/lib/kubelet/config.yaml";
    await onNode(`sed -i.whole '/^shutdownGracePeriod/d' ${config} && systemctl restart kubelet`);
    onTestFinished(async () => {
      await onNode(`mv ${config}.whole ${config} && systemctl restart kubelet`);
      expect(await waitFor(holdsLock, { timeoutMs: 60_000 })).toBe(true);
    }, 120_000);
    const answers = () => onNode("curl --silent 127.0.0.1:10248/healthz").catch(() => "");
    await waitFor(answers, { timeoutMs: 60_000 });

    const run = runFolder({
      disruptions: ["poweroff"],
      defaults: GRACEFUL,
      variants: [{ name: "graceful", expect: "any" }],
    });
    onTestFinished(run.remove);
    expect((await drainlab(["run", run.file, "--out", run.out])).exitCode).toBe(3);
    expect(run.trial("graceful").inconclusiveReasons).toEqual([
      expect.stringMatching(/holds no inhibitor lock.*shutdownGracePeriod/),
    ]);
    await expectRestored();
  });

  test("power-cut gives no warning, and the rollout straight after it passes", async () => {
    const run = await disrupted("power-cut", {
      outOfService: true,
      variants: [
        { name: "cut", expect: { verdict: "fail", because: ["node-unreachable"] } },
        { name: "after", disruptions: ["rollout"] },
      ],
    });
    for (const [index, repeat] of (await run.repeatsOf("cut")).entries()) {
      expectOnePodOnVictimNode(repeat);
      expect(repeat.nodeActions).toEqual(["power-cut", "off", "out-of-service", ...restoredAfter(index)]);
      expect(repeat.nodeStates.at(-1).status).toBe("Unknown");
      expect(repeat.ofVictims("app", "signal")).toEqual([]);
    }
    const { recoveries, caveats } = run.trial("cut");
    expect(caveats).toEqual([]);
    expect(recoveries).toHaveLength(2);
    for (const recovery of recoveries) {
      expect(Object.values(recovery)).not.toContain(null);
      expect(recovery.podsGoneMs).toBeGreaterThan(recovery.nodeUnknownMs);
      expect(recovery.staleRoutes).toBeGreaterThan(0);
    }
    expect(run.trial("after")).toMatchObject({ round: 2, verdict: "pass" });
  });
});
