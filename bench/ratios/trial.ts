/** One variant's rollout trial, from the command to its end, against a kubectl script. */
import { join } from "node:path";
import { median } from "simple-statistics";
import { run } from "../../harness/api/index.js";
import type { Trial } from "../../harness/model/trial.js";
import { planRun } from "../../harness/plan/plan.js";
import { DEFAULT_SCENARIO } from "../../harness/scenario/defaults.js";
import { prepareByHand } from "./by-hand.js";
import { timed, type Benchmark } from "./ratio.js";

const VARIANT = "graceful";
const LAPS = 3;
const GOAL = 1.05;

export const trial: Benchmark = async (folder, context) => {
  const byHand = await prepareByHand(context);
  const { trials } = await planRun([DEFAULT_SCENARIO], { variants: [VARIANT], disruptions: ["rollout"] });
  const samples = { ours: [] as number[], theirs: [] as number[], exitCodes: [] as number[] };
  for (let lap = 1; lap <= LAPS; lap++) {
    const options = { variant: VARIANT, out: join(folder, `ours-${lap}`), signal: context.signal };
    const { seconds, value } = await timed(() => run(DEFAULT_SCENARIO, { ...options, disruption: "rollout" }));
    samples.ours.push(seconds);
    samples.exitCodes.push(value.exitCode);
    samples.theirs.push((await byHand(trials[0] as Trial, "old-pods-gone", join(folder, `theirs-${lap}`))).seconds);
  }
  const [ours, theirs] = [median(samples.ours), median(samples.theirs)];
  const ratio = ours / theirs;
  const isMet = ratio <= GOAL && samples.exitCodes.every((code) => code === 0);
  const what = "One rollout trial";
  return [
    { what, ours: `${ours} s`, theirs: `${theirs} s by kubectl`, ratio, goal: `at most ${GOAL}`, isMet, samples },
  ];
};
