/** What `helm upgrade` and `helm rollback` do. */
import { waitFor } from "../basics/wait.js";
import { isRolledOut } from "../kube/controller.js";
import { stepsOf, type VersionStep } from "../model/disruptions.js";
import type { Trial } from "../model/trial.js";
import { largerSettings } from "../model/versions.js";
import { livePods } from "../observe/namespace.js";
import { copiesIn, type TrialInput } from "../plan/inputs.js";
import type { Settlement } from "../record/entries.js";
import { unfinished, type Disruption, type DisruptionTarget } from "./disruption.js";
import { allPods, replacementSeconds, stillThere } from "./pods.js";
import { rollout } from "./rollout.js";

/** Pods of both versions run, so the deadlines go by the larger of their settings. */
const sized = (trial: Trial): Trial => ({ ...trial, settings: largerSettings(trial) });

function deadlineSeconds(trial: Trial, input?: TrialInput): number {
  const hooks = copiesIn(input).flatMap(({ change }) => (change ? [...change.before, ...change.after] : []));
  // Each hook is deleted and then run, and the other workloads are waited for once.
  const waitSeconds = (2 * hooks.length + 1) * trial.readyTimeoutSeconds;
  return waitSeconds + rollout.deadlineSeconds(sized(trial)) + replacementSeconds(sized(trial));
}

async function settled(target: DisruptionTarget, victims: string[]): Promise<Settlement> {
  const { view, signal } = target;
  const trial = sized(target.trial);
  const settlement = await rollout.settled({ ...target, trial }, victims);
  if (settlement.outcome !== "settled") return settlement;
  // When the replica count grows too, a Deployment first starts more pods of the version that is to go.
  const isOver = (): boolean =>
    [...view.controllers.values()].every(isRolledOut) && livePods(view).length === view.pods.size;
  const hasEnded = await waitFor(isOver, { timeoutMs: replacementSeconds(trial) * 1000, signal });
  return hasEnded ? settlement : stillThere(trial);
}

const changing = (step: VersionStep): Disruption => ({
  deadlineSeconds,
  victims: allPods,
  inject: async (target) => target.changeVersion?.(step),
  settled,
});

export const rollback = changing("rollback");

export const upgrade: Disruption = {
  ...changing("upgrade"),
  // This leaves time for the way back.
  deadlineSeconds: (trial, input) => 2 * deadlineSeconds(trial, input),

  async restore(target) {
    if (stepsOf(target.trial.disruption).includes("rollback")) return undefined;
    const victims = allPods(target);
    const refusal = await target.changeVersion?.("rollback");
    const settlement = refusal === undefined ? await settled(target, victims) : unfinished(refusal);
    if (settlement.outcome === "settled") return undefined;
    return `drainlab could not go back to the old version for the next repeat, which --repeat 1 does not need. ${settlement.detail}`;
  },
};
