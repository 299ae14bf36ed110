import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { sleep, waitFor } from "../../basics/wait.js";
import { runOnEngine, workersOf } from "../../cluster/cluster.js";
import { drainlabHome } from "../../cluster/host/context.js";
import { readState } from "../../cluster/state.js";
import { reconnect } from "../../provision/lifecycle.js";
import { drainlab, namespacesOfRuns, runFolder } from "../../testing/drainlab.js";

// A fast machine carries any traffic that a round may have, and busy loops get no more of it than one cgroup's share.
// So for a while each worker gets a twentieth of a core, in microseconds of each 100 ms.
const STARVED_QUOTA = "5000";
const STARVED_MS = 12_000;

async function starveWorkers() {
  const cluster = await reconnect(await readState(drainlabHome()));
  const setQuota = (quota: string) => runOnEngine(cluster, ["update", `--cpu-quota=${quota}`, ...workersOf(cluster)]);
  try {
    await setQuota(STARVED_QUOTA);
    await sleep(STARVED_MS);
  } finally {
    await setQuota("-1");
  }
}

describe.skipIf(inject("noCluster"))("far more load than the machine carries", () => {
  test.each([1, 2, 3])("makes `graceful` inconclusive, and does not make it fail (%i of 3)", async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    const busyLoop = execa("sh", ["-c", "while :; do :; done"], { reject: false });
    onTestFinished(() => void busyLoop.kill());
    const running = drainlab(["run", "--disruption", "rollout", "--parallel", "11", "--rate", "15", "--out", run.out]);
    const record = join(run.out, "record/round-1/11-graceful/harness.ndjson");
    const isDisrupted = () => existsSync(record) && readFileSync(record, "utf8").includes('"type":"injected"');
    await Promise.race([running, waitFor(isDisrupted, { timeoutMs: 600_000 })]);
    await starveWorkers();
    console.log((await running).stdout);

    expect(run.result().complete).toBe(true);
    const { verdict, inconclusiveReasons } = run.trial("graceful");
    expect(verdict).toBe("inconclusive");
    expect(inconclusiveReasons).toContainEqual(expect.stringContaining("The machine was overloaded in repeat 1"));
    expect(await namespacesOfRuns()).toEqual({});
  });
});
