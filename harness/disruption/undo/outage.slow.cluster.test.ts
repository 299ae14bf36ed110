import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { sleep } from "../../basics/wait.js";
import { readRecorded } from "../../record/reader.js";
import { readRun } from "../../record/run-reader.js";
import { drainlab, kubectl, runFolder } from "../../testing/drainlab.js";
import { engine, expectRestored, victimNode } from "../../testing/nodes.js";
import * as users from "../../testing/users-cluster.js";

const MANIFEST = "/etc/kubernetes/manifests/kube-apiserver.yaml";
const ASIDE = "/etc/kubernetes/kube-apiserver.yaml.aside";
const OUTAGE_MS = 10_000;

const until = (check: () => unknown) => vi.waitFor(check, { timeout: 300_000, interval: 1000 });

/** The kubelet starts it again only when its manifest is back. */
async function stopApiServerForAWhile(node: string) {
  const onNode = (script: string) => engine("exec", node, "sh", "-c", script);
  await onNode(`mv ${MANIFEST} ${ASIDE}`);
  try {
    await onNode("kill -9 $(pidof kube-apiserver) || true");
    const fromMs = Date.now();
    await sleep(OUTAGE_MS);
    return { fromMs, toMs: Date.now() };
  } finally {
    await onNode(`mv ${ASIDE} ${MANIFEST}`);
    await until(() => kubectl("get", "--raw", "/readyz"));
  }
}

describe.skipIf(inject("noCluster"))("a drain on a user's cluster, under the shipped roles", () => {
  const home = runFolder();
  let shared, node, controlPlane;
  beforeAll(async () => {
    for (const role of ["watch", "verify", "drain"]) await users.grant(role);
    shared = await users.sharedContext(home.folder);
    node = await victimNode();
    const selector = "--selector=node-role.kubernetes.io/control-plane";
    controlPlane = await kubectl("get", "nodes", selector, "--output=jsonpath={.items[0].metadata.name}");
  });
  afterAll(async () => {
    await users.revokeAll();
    home.remove();
  });

  /** Returns once the node is cordoned and its pod is about to be evicted. */
  async function verifying() {
    const run = runFolder();
    onTestFinished(run.remove);
    const file = join(run.folder, "app.json");
    const items = await users.sampleManifests(users.GRACEFUL_APP);
    writeFileSync(file, JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    const child = drainlab(
      [
        ...["verify", "-f", file, ...users.WORK, "--disruption", "drain", "--repeat", "1", "--node", node],
        ...["--context", "shared", ...shared.images, "--allow-egress", "all", "--yes", "--out", run.out],
        "--verbose",
      ],
      shared,
    );
    await child.says("disruption");
    return { run, child };
  }

  test("rides out an outage of the API server, with its traffic whole, and puts the cluster back", async () => {
    const { run, child } = await verifying();
    const outage = await stopApiServerForAWhile(controlPlane);
    const { exitCode, stdout, stderr } = await child;
    expect(stderr).toContain("The API server is away");
    // A watch that could not be resumed leaves a gap, which is inconclusive.
    expect([0, 3], stdout + stderr).toContain(exitCode);
    expect(run.result().ending).toEqual({ kind: "finished" });

    const record = join(run.out, "record");
    const [round] = (await readRun(record)).rounds;
    expect((await readRecorded(record, round.folder)).harness.map(({ type }) => type)).toContain("api-outage");
    const { probe, harness } = await readRecorded(record, round.trials[0].folder);
    expect(harness).toContainEqual(expect.objectContaining({ type: "settlement", outcome: "settled" }));
    const [starts, ends] = ["start", "end"].map((type) => probe.filter((entry) => entry.type === type));
    expect(ends).toHaveLength(starts.length);
    const lastHalf = starts.filter(({ atMs }) => atMs > outage.fromMs + OUTAGE_MS / 2 && atMs < outage.toMs);
    expect(lastHalf.length).toBeGreaterThan(0);
    await until(expectRestored);
  });

  test("is undone after kill -9 by cleanup on a new machine", async () => {
    const { run, child } = await verifying();
    child.kill("SIGKILL");
    await child;
    const env = { ...shared.env, DRAINLAB_HOME: join(run.folder, "new-home") };
    const { stdout, stderr } = await drainlab(["cleanup", "--context", "shared"], { env });
    expect(stdout, stderr).toContain(`Cleared up: a cordon on ${node}, `);
    await until(expectRestored);
  });
});
