import fc from "fast-check";
import { expect, it } from "vitest";
import { PID1_MODES } from "../model/trial.js";
import { countPoints, expand, findPoint, toAxis } from "./axes.js";
import { plan, withVariants } from "./testing/scenario-folder.js";

it("names combinations in the order of the file, and puts an axis over set", async () => {
  const trials = await plan(
    withVariants("{ name: x, set: { grace: 1 }, axes: { preStop: [3s, none], grace: [8, 1m] } }"),
  );
  expect(trials.map(({ variant, settings }) => [variant, settings.graceSeconds])).toEqual([
    ["x.preStop-3s.grace-8s", 8],
    ["x.preStop-3s.grace-60s", 60],
    ["x.preStop-none.grace-8s", 8],
    ["x.preStop-none.grace-60s", 60],
  ]);
});

it("gives each kind of hook a name of its own", () => {
  const hooks = [{ exec: ["sleep", "0.5"] }, { sleep: 3 }, { exec: ["sleep", "3s"] }, { httpGet: { path: "/a" } }];
  expect(toAxis("preStop", hooks).map((point) => point.name)).toEqual([
    "preStop-500ms",
    "preStop-sleep-3s",
    "preStop-exec-3",
    "preStop-httpGet-4",
  ]);
});

it("makes as many combinations as it counts, each found again by its name", () => {
  const milliseconds = fc.uniqueArray(fc.integer({ min: 0, max: 3_600_000 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(milliseconds, fc.subarray([...PID1_MODES], { minLength: 1 }), (waits, modes) => {
      const seconds = waits.map((ms) => ms / 1000);
      const axes = [toAxis("lameDuck", seconds), toAxis("pid1", modes)];
      const points = expand("v1.2", axes);
      expect(new Set(points.map((point) => point.name)).size).toBe(countPoints(axes));
      for (const point of points) expect(findPoint("v1.2", axes, point.name)).toEqual(point);
    }),
    { seed: 1 },
  );
});
