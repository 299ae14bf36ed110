import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, inject, onTestFinished, test } from "vitest";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { GRACEFUL_APP, sampleManifests, WORK } from "../testing/users-cluster.js";

const BROKEN = { onSignal: "exit", preStop: null };

async function upgrade(old: object[], own: object[], ...flags: string[]) {
  const run = runFolder();
  onTestFinished(run.remove);
  const [from, to] = Object.entries({ old, own }).map(([name, items]) => {
    writeFileSync(join(run.folder, `${name}.json`), JSON.stringify({ apiVersion: "v1", kind: "List", items }));
    return join(run.folder, `${name}.json`);
  });
  const { exitCode, stdout, stderr } = await drainlab([
    "verify",
    "--from",
    from,
    "-f",
    to,
    "--out",
    run.out,
    ...WORK,
    ...flags,
  ]);
  return { exitCode, said: stdout + stderr, trial: run.trial("as-is") };
}

describe.skipIf(inject("noCluster"))("an upgrade", () => {
  test("from a broken version to a fixed one fails and names the old one, and its rollback loses nothing", async () => {
    const [old, own] = [await sampleManifests(BROKEN), await sampleManifests(GRACEFUL_APP)];
    const { exitCode, said, trial } = await upgrade(old, own, "--disruption", "upgrade+rollback");
    expect(exitCode, said).toBe(1);
    expect(trial, said).toMatchObject({
      verdict: "fail",
      repeats: 2,
      upgrade: { lostByVersion: { new: 0 }, lostByStep: { rollback: 0 }, newVersion: "fixed" },
    });
    expect(trial.upgrade.lostByVersion.old).toBeGreaterThan(0);
    expect(said).toContain("The fix is only in the new version");
  });

  test("between two good versions passes each repeat, with a hook and with more replicas", async () => {
    const old = await sampleManifests(GRACEFUL_APP);
    const own = await sampleManifests({ preStop: { sleep: 4 }, replicas: 3 });
    const { image } = own[2].spec.template.spec.containers[0];
    const migrate = {
      apiVersion: "batch/v1",
      kind: "Job",
      metadata: { name: "migrate", annotations: { "helm.sh/hook": "pre-upgrade" } },
      spec: {
        template: {
          spec: { restartPolicy: "Never", containers: [{ name: "migrate", image, command: ["sleep", "2"] }] },
        },
      },
    };
    const { exitCode, said, trial } = await upgrade(old, [...own, migrate], "--disruption", "upgrade");
    expect(exitCode, said).toBe(0);
    expect(trial, said).toMatchObject({ verdict: "pass", repeats: 2, terminations: 4 });
    expect(said).toContain("runs the pre-upgrade hooks job/migrate");
  });
});
