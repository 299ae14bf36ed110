import { afterAll, beforeAll, describe, expect, inject, test } from "vitest";
import { drainlab, GRACEFUL, namespacesOfRuns, runFolder } from "../../testing/drainlab.js";
import { containerPatch, podPatch } from "../../testing/patches.js";

const apart = { labelSelector: { matchLabels: { app: "app" } }, topologyKey: "kubernetes.io/hostname" };

describe.skipIf(inject("noCluster"))("pods that never get ready", () => {
  const run = runFolder({
    readyTimeout: "35s",
    defaults: { ...GRACEFUL, replicas: 1 },
    variants: [
      // Never pulled, so that the test reaches for no registry.
      { name: "image", patches: [containerPatch({ image: "localhost/no-such-image:1", imagePullPolicy: "Never" })] },
      { name: "crash", patches: [containerPatch({ env: [{ name: "ON_SIGNAL", value: "dance" }] })] },
      { name: "probe", patches: [containerPatch({ readinessProbe: { httpGet: { path: "/nowhere" } } })] },
      { name: "scheduling", patches: [podPatch({ nodeSelector: { disk: "floppy" } })] },
      { name: "misspelt", patches: [podPatch({ terminationGracePeriod: 5 })] },
      {
        name: "no-room-to-surge",
        set: { replicas: 2 },
        patches: [
          podPatch({ affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } } }),
        ],
        expect: { verdict: "fail", because: ["rollout-stalled"] },
      },
      { name: "native-sleep", set: { preStop: { sleep: "3s" }, pid1: "shell-exec" } },
    ],
  });
  let ended;
  beforeAll(async () => void (ended = await drainlab(["run", run.file, "--out", run.out])));
  afterAll(run.removeAfterSuite);

  test.each([
    ["image", /cannot get the image localhost\/no-such-image:1/],
    ["crash", /crashed: app exited with code 2[^]*last log lines[^]*not "dance"/],
    ["probe", /fails its probe: .*404[^]*last log lines[^]*not-found.*\/nowhere/],
    ["scheduling", /cannot be scheduled: .*node affinity\/selector/],
    ["misspelt", /refused: .*unknown field .*terminationGracePeriod/],
  ])("%s says why", (variant, reason) => {
    expect(run.trial(variant)).toMatchObject({
      verdict: "inconclusive",
      inconclusiveReasons: [expect.stringMatching(reason)],
    });
  });

  test("a new pod that cannot start stalls the rollout", () => {
    expect(run.trial("no-room-to-surge")).toMatchObject({
      verdict: "fail",
      outcome: "expected",
      findings: [{ id: "rollout-stalled", message: expect.stringMatching(/anti-affinity/) }],
    });
  });

  test("the other trials go on", async () => {
    expect(run.trial("native-sleep").verdict).toBe("pass");
    expect(ended.exitCode).toBe(3);
    expect(await namespacesOfRuns()).toEqual({});
  });
});
