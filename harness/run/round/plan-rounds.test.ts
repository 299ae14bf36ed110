import fc from "fast-check";
import { expect, test } from "vitest";
import { CLAIMS } from "../../../scenarios/claims/table.js";
import { trialOf } from "../../analysis/testing/script.js";
import type { Trial } from "../../model/trial.js";
import { DEFAULT_STREAMS } from "../../scenario/defaults.js";
import { capacityOf, CONTROL_RATE, planClaimRounds, planRounds } from "./plan-rounds.js";

const SMALL = { cores: 2, workers: 2 };

function trial(index: number, { rate = 5, replicas = 2, variant = "graceful" } = {}): Trial {
  const traffic = { streams: [...DEFAULT_STREAMS], rate, baselineSeconds: 3 };
  return trialOf({ trial: { id: `trial-${index}`, variant, traffic }, settings: { replicas } });
}

const trials = (count: number): Trial[] => Array.from({ length: count }, (_, index) => trial(index));

test.each([
  [11, null, [11]],
  [12, null, [11, 1]],
  [3, 1, [1, 1, 1]],
  [25, 20, [20, 5]],
  [0, null, []],
])("on 2 cores, %i default trials with --parallel %s make rounds of %j", (count, parallel, sizes) => {
  expect(planRounds(trials(count), SMALL, parallel).map((round) => round.trials.length)).toEqual(sizes);
});

test.each([
  ["user", "drain", [11]],
  ["user", "poweroff", [6, 5]],
  ["aspnet", "drain+power-cut", [6, 5]],
  ["node", "poweroff", [11]],
])("on 2 cores, 11 trials of %s under %s make rounds of %j", (app, disruption, sizes) => {
  const all = trials(11).map((one) => ({ ...one, app, disruption }));
  expect(planRounds(all, SMALL, null).map((round) => round.trials.length)).toEqual(sizes);
});

test("a round has a control on each worker, and folders that differ in more than case", () => {
  expect(planRounds([trial(1, { variant: "a" }), trial(2, { variant: "A" })], SMALL, null)).toEqual([
    {
      round: 1,
      folder: "round-1",
      trials: [
        { id: "trial-1", folder: "round-1/1-a" },
        { id: "trial-2", folder: "round-1/2-A" },
      ],
      controls: ["round-1/control-1", "round-1/control-2"],
      requestsPerSecond: 50,
    },
  ]);
});

test("a round has one disruption, and no control on a node that it disrupts", () => {
  const disruptions = ["rollout", "drain", "rollout", "drain+poweroff", "drain"];
  const all = disruptions.map((disruption, index) => ({ ...trial(index), disruption }));
  expect(
    planRounds(all, SMALL, null).map((round) => [round.trials.map(({ id }) => id), round.controls.length]),
  ).toEqual([
    [["trial-0", "trial-2"], 2],
    [["trial-1", "trial-4"], 1],
    [["trial-3"], 1],
  ]);
});

test("claims share a round if they need only a namespace, or name the same disruption", () => {
  const ids = ["two-tracks", "stuck-on-node", "lease-expiry", "stuck-on-runtime", "stop-signal", "budget-caps-grace"];
  const rounds = planClaimRounds(
    ids.map((id) => CLAIMS.find((claim) => claim.id === id)),
    SMALL,
    3,
  );
  expect(rounds.map(({ round, claims, controls }) => [round, claims.map(({ id }) => id), controls.length])).toEqual([
    [4, ["two-tracks", "stop-signal"], 2],
    [5, ["stuck-on-node"], 1],
    [6, ["lease-expiry", "budget-caps-grace"], 1],
    [7, ["stuck-on-runtime"], 1],
  ]);
});

test("every trial is placed once, and only a trial on its own goes beyond the capacity", () => {
  const size = fc.record({ rate: fc.integer({ min: 1, max: 80 }), replicas: fc.integer({ min: 1, max: 20 }) });
  const machine = fc.record({ cores: fc.integer({ min: 1, max: 16 }), workers: fc.integer({ min: 1, max: 3 }) });
  const parallel = fc.option(fc.integer({ min: 1, max: 5 }), { freq: 2 });
  const property = fc.property(fc.array(size, { maxLength: 30 }), machine, parallel, (sizes, host, limit) => {
    const all = sizes.map((each, index) => trial(index, each));
    const rounds = planRounds(all, host, limit);
    const placed = rounds.flatMap((round) => round.trials);
    expect(placed.map(({ id }) => id)).toEqual(all.map(({ id }) => id));
    expect(new Set(placed.map(({ folder }) => folder)).size).toBe(all.length);

    for (const round of rounds) {
      const members = all.filter((each) => round.trials.some(({ id }) => id === each.id));
      const rate = members.reduce((sum, { traffic }) => sum + traffic.rate * traffic.streams.length, 0);
      const pods = members.reduce((sum, { settings }) => sum + settings.replicas, 0);
      expect(round.requestsPerSecond).toBe(rate + host.workers * CONTROL_RATE);
      if (limit !== null) {
        expect(members.length).toBeLessThanOrEqual(limit);
      } else if (members.length > 1) {
        expect(round.requestsPerSecond).toBeLessThanOrEqual(capacityOf(host).requestsPerSecond);
        expect(pods).toBeLessThanOrEqual(capacityOf(host).pods);
      }
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
