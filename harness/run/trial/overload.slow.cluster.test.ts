import { existsSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { waitFor } from "../../basics/wait.js";
import { drainlab, namespacesOfRuns, runFolder } from "../../testing/drainlab.js";

// A fast machine carries any traffic that a round may have, so other work takes nearly all of it for a while.
const LOOPS_PER_CORE = 16;
const BURST_MS = 12_000;

function keepBusy(loops: number, timeout?: number) {
  const loop = () => execa("sh", ["-c", "while :; do :; done"], { reject: false, timeout });
  const all = Array.from({ length: loops }, loop);
  onTestFinished(() => all.forEach((it) => it.kill()));
}

describe.skipIf(inject("noCluster"))("far more load than the machine carries", () => {
  test.each([1, 2, 3])("makes `graceful` inconclusive, and does not make it fail (%i of 3)", async () => {
    const run = runFolder();
    onTestFinished(run.remove);
    keepBusy(1);
    const running = drainlab(["run", "--disruption", "rollout", "--parallel", "11", "--rate", "15", "--out", run.out]);
    const record = join(run.out, "record/round-1/11-graceful/harness.ndjson");
    const isDisrupted = () => existsSync(record) && readFileSync(record, "utf8").includes('"type":"injected"');
    await Promise.race([running, waitFor(isDisrupted, { timeoutMs: 600_000 })]);
    keepBusy(LOOPS_PER_CORE * availableParallelism(), BURST_MS);
    console.log((await running).stdout);

    expect(run.result().complete).toBe(true);
    const { verdict, inconclusiveReasons } = run.trial("graceful");
    expect(verdict).toBe("inconclusive");
    expect(inconclusiveReasons).toContainEqual(expect.stringContaining("The machine was overloaded in repeat 1"));
    expect(await namespacesOfRuns()).toEqual({});
  });
});
