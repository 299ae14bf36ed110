import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CLAIMS } from "../../../scenarios/claims/table.js";
import { trialOf } from "../../analysis/testing/script.js";
import type { TrialInput } from "../../plan/inputs.js";
import { describeCost } from "./fit.js";
import { footprintOf } from "./footprint.js";
import { planClaimRounds, planRounds } from "./plan-rounds.js";
import { usersImagesOf } from "./users-images.js";

const PLENTY = { inotifyInstances: Infinity, memoryMib: Infinity, hasCgroupV2: true };
const machineWith = (free: object) => ({ cores: 2, workers: 2, free: { ...PLENTY, ...free } });

const trial = (index: number, disruption = "rollout", replicas = 2) =>
  trialOf({ trial: { id: `trial-${index}`, disruption }, settings: { replicas } });
const eleven = (disruption: string) => Array.from({ length: 11 }, (_, index) => trial(index, disruption));
const sizesOf = (rounds) => rounds.map((round) => round.trials.length);

test.each([
  ["rollout", { inotifyInstances: 52 }, [4, 4, 3]],
  ["drain", { inotifyInstances: 52 }, [6, 5]],
  ["rollout", { inotifyInstances: 52, hasCgroupV2: false }, [11]],
  ["rollout", { inotifyInstances: 12, hasCgroupV2: false }, [6, 5]],
  ["rollout", { memoryMib: 1000 }, [4, 4, 3]],
])("11 trials of %s in %j make rounds of %j", (disruption, free, sizes) => {
  expect(sizesOf(planRounds(eleven(disruption), machineWith(free), null))).toEqual(sizes);
});

test("--parallel does not go beyond what is free", () => {
  expect(sizesOf(planRounds(eleven("rollout"), machineWith({ inotifyInstances: 52 }), 11))).toEqual([4, 4, 3]);
});

test.each([
  [{ inotifyInstances: 16 }, /^Not enough inotify instances: trial-0 needs 17 .* 16 are free.*sudo sysctl/],
  [{ memoryMib: 100 }, /^Not enough memory: trial-0 needs/],
])("with %j, no round is planned", (free, message) => {
  expect(() => planRounds([trial(0)], machineWith(free), null)).toThrow(message);
});

test("claims are split too, and each is placed once", () => {
  const [roomy, tight] = [{}, { inotifyInstances: 30 }].map((free) => planClaimRounds(CLAIMS, machineWith(free), 0));
  expect(tight.length).toBeGreaterThan(roomy.length);
  expect(Math.max(...tight.map(({ claims }) => claims.length))).toBe(2);
  expect(tight.flatMap(({ claims }) => claims.map(({ id }) => id)).sort()).toEqual(CLAIMS.map(({ id }) => id).sort());
});

test("the cost of a low limit is told with its command, and only if there is one", () => {
  const costOf = (free: object) =>
    describeCost({ ...PLENTY, ...free }, (room) => planRounds(eleven("rollout"), machineWith(room), null).length);
  expect(costOf({ inotifyInstances: 52 })).toMatch(
    /52 inotify instances free.* 3 rounds.* 1, and up to 67% less.*sysctl/,
  );
  expect(costOf({ memoryMib: 1000 })).toMatch(/1,000 MiB of memory/);
  expect(costOf({ inotifyInstances: 200 })).toBeUndefined();
});

test("no round of rollouts can hold more instances than are free", () => {
  const counts = fc.array(fc.integer({ min: 1, max: 4 }), { maxLength: 20 });
  const property = fc.property(counts, fc.integer({ min: 27, max: 200 }), (replicas, inotifyInstances) => {
    const trials = replicas.map((count, index) => trial(index, "rollout", count));
    for (const round of planRounds(trials, machineWith({ inotifyInstances }), null)) {
      const pods = round.trials.reduce((sum, { id }) => sum + replicas[Number(id.slice(6))], 0);
      // Each old pod and each new one has two shims' watches, and each old one has a followed log.
      expect(pods * 5 + round.controls.length * 2 + 3).toBeLessThanOrEqual(inotifyInstances);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

describe("a copy", () => {
  const objectOf = (kind: string, pod: object, spec = {}) => ({
    apiVersion: kind.includes("Job") ? "batch/v1" : "apps/v1",
    kind,
    metadata: { name: kind },
    spec:
      kind === "CronJob"
        ? { jobTemplate: { spec: { template: { spec: pod } } } }
        : { ...spec, template: { spec: pod } },
  });
  const workload = objectOf("Deployment", {
    initContainers: [{ image: "migrate" }, { image: "proxy", restartPolicy: "Always" }],
    containers: [{ image: "app" }],
  });
  const inputWith = (...others: object[]) =>
    ({
      kind: "copy",
      copy: { workload, service: { apiVersion: "v1", kind: "Service" }, steps: [{ objects: [...others, workload] }] },
    }) as TrialInput;
  const input = inputWith(
    objectOf("StatefulSet", { containers: [{ image: "db" }] }, { replicas: 3 }),
    objectOf("DaemonSet", { containers: [{ image: "local", imagePullPolicy: "Never" }] }),
    objectOf("Deployment", { containers: [{ image: "idle" }] }, { replicas: 0 }),
    objectOf("CronJob", { containers: [{ image: "nightly" }] }),
  );

  test("counts its sidecars and what runs beside it, and follows no log", () => {
    expect(footprintOf(trial(0), input, 2)).toEqual({ containers: 4 * 3 + 3 * 2 + 2 * 2, followedLogs: 0 });
  });

  test("needs the images of the pods that would pull", () => {
    const images = usersImagesOf(trial(0), input);
    expect(images.map(({ reference }) => reference)).toEqual(["db", "migrate", "proxy", "app"]);
    expect(images[0].hasPullSecret).toBe(false);
    const account = { apiVersion: "v1", kind: "ServiceAccount", imagePullSecrets: [{ name: "login" }] };
    expect(usersImagesOf(trial(0), inputWith(account))[0].hasPullSecret).toBe(true);
  });
});
