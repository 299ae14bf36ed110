import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../basics/package-files.js";
import { problemsOf } from "../scenario/testing/scenario-folder.js";
import { drainlab } from "../testing/drainlab.js";
import { planTune } from "./plan.js";

const manifests = [join(packageFile("harness/testing/servers"), "haproxy.yaml")];

test("begins with the workload as it is, and with a long grace period", async () => {
  const { plan, goal } = await planTune({ manifests, routeLag: "6s", longestRequest: "1m" });
  const { graceSeconds } = goal.start;
  expect(
    plan.trials.map((it) => [it.variant, it.disruption, it.settings.graceSeconds, it.traffic.lag.routeSeconds]),
  ).toEqual([
    ["as-is", "rollout", graceSeconds, 6],
    ["ample-grace", "rollout", graceSeconds + 90, 6],
  ]);
});

test.each([
  [{ repeat: 9 }, "--repeat: tune confirms over 10 repeats or more"],
  [{ longestRequest: "long" }, '--longest-request: expected seconds such as 30 or "30s", got "long"'],
  [{ disruptions: ["poweroff"] }, "--disruption: tune takes one of"],
  [{ disruptions: ["rollout", "drain"] }, "--disruption: tune takes one of"],
  [{ routeLag: "6s", vias: ["service"] }, "--route-lag: delays only the ingress path"],
  [{ routeLag: "6s", connections: ["keep-alive"] }, "--route-lag: delays only the ingress path"],
  [{ registerLag: "3m" }, "--register-lag: expected 0 to 120 seconds"],
  [{ workload: "nope" }, "--workload: "],
])("refuses %j", async (options, problem) => {
  expect(await problemsOf(planTune({ manifests, ...options }))).toEqual([expect.stringContaining(problem)]);
});

test("allows no losses", async () => {
  const { exitCode, stderr } = await drainlab(["tune", "-f", manifests[0], "--max-errors", "3"]);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("unknown option '--max-errors'")]);
});
