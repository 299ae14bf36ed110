/** How many of the matrix's broken variants lose a request in a rollout, as drainlab sees it and as the usual test does. */
import { join } from "node:path";
import { lossesOf, run } from "../../harness/api/index.js";
import { planRun } from "../../harness/plan/plan.js";
import { DEFAULT_SCENARIO } from "../../harness/scenario/defaults.js";
import { prepareByHand } from "./by-hand.js";
import type { Benchmark } from "./ratio.js";

export const caught: Benchmark = async (folder, context) => {
  const byHand = await prepareByHand(context);
  const options = { disruption: "rollout", out: join(folder, "ours"), signal: context.signal } as const;
  const { trials: results } = await run(DEFAULT_SCENARIO, options);
  const { trials } = await planRun([DEFAULT_SCENARIO], { disruptions: ["rollout"] });

  const samples = [];
  for (const trial of trials.filter(({ expect }) => expect.verdict === "fail")) {
    const { variant, id } = trial;
    context.note(`k6 against ${variant}`);
    const { verdict, streams = [] } = results.find((result) => result.id === id) ?? {};
    const { sent, lost } = lossesOf(streams);
    const theirs = await byHand(trial, "rollout-status", join(folder, variant));
    samples.push({ variant, ours: { verdict, sent, lost }, theirs: { sent: theirs.sent, lost: theirs.failed } });
  }
  const ours = samples.filter((it) => it.ours.verdict === "fail" && it.ours.lost > 0).length;
  const theirs = samples.filter((it) => it.theirs.lost > 0).length;
  return [
    {
      what: "Broken variants caught",
      ours: `${ours} of ${samples.length}`,
      theirs: `${theirs} by k6 until \`kubectl rollout status\` returns`,
      ratio: ours / theirs,
      goal: "all",
      isMet: ours === samples.length,
      samples,
    },
  ];
};
