import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test } from "vitest";
import { sleep, waitFor } from "../../basics/wait.js";
import { readRecorded } from "../../record/reader.js";
import { readRun } from "../../record/run-reader.js";
import { drainlab, GRACEFUL, kubectl, namespacesOfRuns, runFolder } from "../../testing/drainlab.js";

const patch = (namespace, object, body) => kubectl("-n", namespace, "patch", object, "--patch", JSON.stringify(body));

// Each variant would pass if the test left it alone, as `untouched` shows.
describe.skipIf(inject("noCluster"))("a trial that proves nothing does not pass", () => {
  const run = runFolder({
    defaults: GRACEFUL,
    traffic: { baseline: "25s" },
    variants: [
      { name: "no-traffic", patches: [{ spec: { template: { metadata: { labels: { served: "true" } } } } }] },
      { name: "dirty-baseline" },
      { name: "not-replaced" },
      { name: "untouched" },
    ],
  });
  let ended;
  afterAll(run.removeAfterSuite);

  beforeAll(async () => {
    // A kept-alive connection would go on reaching a pod that has left its Service.
    const running = drainlab(["run", run.file, "--connection", "fresh", "--verbose", "--out", run.out]);
    await running.says("baseline");
    const record = join(run.out, "record");
    const isInBaseline = async ({ folder }) =>
      (await readRecorded(record, folder)).harness.some(({ phase }) => phase === "baseline");
    const { trials } = (await readRun(record)).rounds[0];
    await waitFor(async () => (await Promise.all(trials.map(isInBaseline))).every(Boolean), { timeoutMs: 60_000 });
    const namespaces = await namespacesOfRuns();

    const inService = (...args) => kubectl("-n", namespaces["no-traffic"], ...args);
    const [pod] = (await inService("get", "pods", "--output=name")).split("\n");
    await inService("label", pod, "served-");
    await patch(namespaces["no-traffic"], "service/app", { spec: { selector: { served: "true" } } });

    await patch(namespaces["not-replaced"], "deployment/app", { spec: { paused: true } });

    await patch(namespaces["dirty-baseline"], "service/app", { spec: { selector: { app: "nothing" } } });
    await sleep(1500);
    await patch(namespaces["dirty-baseline"], "service/app", { spec: { selector: { app: "app" } } });

    ended = await running;
  });

  test.each([
    ["dirty-baseline", /baseline of repeat 1 had errors/],
    ["not-replaced", /No pod was replaced/],
    ["no-traffic", /had no traffic just before stopping/],
  ])("%s", (variant, reason) => {
    expect(run.trial(variant)).toMatchObject({
      verdict: "inconclusive",
      inconclusiveReasons: [expect.stringMatching(reason)],
    });
  });

  test("the trial beside them passes, and the run exits 3", () => {
    expect(run.trial("untouched").verdict).toBe("pass");
    expect(ended.exitCode).toBe(3);
  });

  test("the probe is killed mid-run", async () => {
    const killed = runFolder({ defaults: GRACEFUL, variants: [{ name: "graceful", expect: "any" }] });
    onTestFinished(killed.remove);
    const running = drainlab(["run", killed.file, "--verbose", "--out", killed.out]);
    await running.says("disruption");
    const namespace = Object.values(await namespacesOfRuns()).find((name) => name.endsWith("-probe"));
    await kubectl("-n", namespace, "delete", "pods", "--all", "--now", "--wait=false");

    expect((await running).exitCode).toBe(3);
    expect(killed.trial("graceful")).toMatchObject({
      verdict: "inconclusive",
      outcome: "inconclusive",
      inconclusiveReasons: [expect.stringMatching(/probe died/)],
    });
    expect(await namespacesOfRuns()).toEqual({});
  });
});
