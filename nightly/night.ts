import { call } from "../harness/api/call.js";
import { shareCluster } from "../harness/api/cluster.js";
import type { Context } from "../harness/cluster/host/context.js";
import { askAheadForOwnEngine } from "../harness/provision/predict.js";
import { exitCodeOfNight } from "./judge.js";
import { OWN_CLUSTERS, stepsOfNight, type Step } from "./parts.js";
import { carryOut, onProgress } from "./steps.js";
import { runningClusterId, saveNight, stepsLeft, summaryOf, type Night } from "./stored.js";
import { wordFor } from "./summary.js";

/** Runs the steps that have not ended, and returns the exit code. One that is not green does not stop the others. */
export async function runNight(night: Night, { home, signal, note }: Context): Promise<number> {
  await askAheadForOwnEngine(signal);
  if (night.cluster && night.cluster === (await runningClusterId(home)))
    await call({ command: "cluster down" }, { onProgress });
  const sharing = stepsLeft(night).filter(({ name }) => name !== OWN_CLUSTERS);
  const isUsers = (await runningClusterId(home)) !== undefined;
  night.cluster = undefined;
  await saveNight(night);

  async function take(step: Step): Promise<void> {
    note(`Step ${night.results.length + 1} of ${stepsOfNight(night.parts).length}: ${step.name}`);
    const result = await carryOut(step, night, signal);
    night.results.push(result);
    await saveNight(night);
    note(`${step.name} is ${wordFor(result.exitCode)}. ${result.summary}`);
  }

  if (sharing.length > 0) {
    const deleteCluster = await shareCluster({ kubernetes: night.flags.kubernetes, signal, onProgress });
    try {
      night.cluster = isUsers ? undefined : await runningClusterId(home);
      await saveNight(night);
      for (const step of sharing) await take(step);
    } finally {
      await deleteCluster();
      night.cluster = undefined;
      await saveNight(night);
    }
  }
  for (const step of stepsLeft(night)) await take(step);

  process.stdout.write(summaryOf(night));
  note(`Written to ${night.folder}`);
  return exitCodeOfNight(night.results);
}
