import { LOCAL_VOLUME } from "../../disruption/pods.js";
import { DISRUPTION_TABLE } from "../../disruption/table.js";
import { undoChanges } from "../../disruption/undo/undo.js";
import { needsVictimNode, stepsOf, type DisruptionName } from "../../model/disruptions.js";
import { observeConnections } from "../../observe/connections.js";
import { observeExits } from "../../observe/exits.js";
import { sleep } from "../../wait.js";
import type { Stage } from "../round/stage.js";
import { untilAtRest, type Subject, type TrialSubject } from "../round/subject.js";
import { disrupt, longestDisruptionSeconds, type Passage } from "./disrupt.js";
import { tryRequests } from "./first-requests.js";
import { baseline, flowIs, stopTraffic, TRAFFIC_WAITS_SECONDS, warmUp } from "./phases.js";
import { isPlaced, placePods } from "./place.js";

// kube-proxy syncs once a second. A request that meets it halfway times out, and holds up the warm-up.
export const FIRST_ROUTES_MS = 1500;
const RESTORE_AND_PLACE_SECONDS = 600;

export function longestRepeatSeconds({ trial, input }: Pick<TrialSubject, "trial" | "input">): number {
  const preparation = trial.readyTimeoutSeconds + (needsVictimNode(trial.disruption) ? RESTORE_AND_PLACE_SECONDS : 0);
  return (
    preparation + TRAFFIC_WAITS_SECONDS + trial.traffic.baselineSeconds + longestDisruptionSeconds({ trial, input })
  );
}

/** Takes trials of one disruption through their repeats, in step with each other. */
export async function runRepeats(stage: Stage, subjects: TrialSubject[], controls: Subject[]): Promise<void> {
  const { cluster, probes } = stage;
  let trials = await keepFit(stage, subjects, (subject) => {
    const isTied = cluster.can.provideVolumes && needsVictimNode(subject.trial.disruption) && subject.sharesVolume;
    return isTied ? Promise.resolve(`Its pods share a volume claim. ${LOCAL_VOLUME}`) : tryRequests(stage, subject);
  });
  // conntrack's events do not say which of several probes they are about.
  const [node, ...others] = probes.members.flatMap((member) => member.node ?? []);
  const stopObserving =
    cluster.can.reachNodes && node && others.length === 0 ? observeConnections(cluster, node, subjects) : undefined;
  try {
    for (let repeat = 1; trials[0]; repeat++) {
      const { disruption } = trials[0].trial;
      for (const { recorder } of [stage, ...controls, ...trials]) recorder.repeat = repeat;
      trials = await prepare(stage, trials, disruption);
      if (trials.length === 0) return;
      if (repeat === 1) await sleep(FIRST_ROUTES_MS, stage.signal);
      trials = await restore(stage, await measure(stage, trials, controls, disruption), disruption);
    }
  } finally {
    stopObserving?.();
  }
}

/** Returns the trials that `objectionTo` has nothing against. The others are finished, with the reason. */
async function keepFit(
  stage: Stage,
  trials: TrialSubject[],
  objectionTo: (subject: TrialSubject) => Promise<string | undefined>,
): Promise<TrialSubject[]> {
  const fit = trials.map(async (subject) => {
    const detail = await objectionTo(subject);
    if (detail === undefined) return [subject];
    subject.recorder.write("harness", { type: "prevented", detail: await subject.confinement.explain(detail) });
    await finish(stage, subject, "gave up");
    return [];
  });
  return (await stage.together(fit)).flat();
}

/** Returns the trials whose pods are ready, and where the disruption needs them. */
async function prepare(stage: Stage, trials: TrialSubject[], disruption: DisruptionName): Promise<TrialSubject[]> {
  const { cluster, node, signal, progress } = stage;
  let refusal: string | undefined;
  for (const step of stepsOf(disruption)) refusal ??= await DISRUPTION_TABLE[step].node?.prepare?.(node);
  const isPlacing = needsVictimNode(disruption) && refusal === undefined;
  if (isPlacing) {
    for (const { trial, recorder } of trials) progress.trialStep(trial.id, "placing", recorder.repeat, trial.repeat);
    await placePods(trials, node);
  }

  const misplaced = `Its pods could not be placed with one on ${node.name} and the rest elsewhere. Remove what ties them to a node.`;
  return keepFit(stage, trials, async (subject) => {
    const detail = refusal ?? (await untilAtRest(cluster, subject, signal));
    return detail ?? (isPlacing && !isPlaced(subject, node.name) ? misplaced : undefined);
  });
}

async function measure(
  stage: Stage,
  trials: TrialSubject[],
  controls: Subject[],
  disruption: DisruptionName,
): Promise<Passage[]> {
  const { cluster, probes, together } = stage;
  const steps = stepsOf(disruption);
  const stopObserving = observeExits(cluster, trials);
  try {
    await probes.recordClock();
    const watching = together(
      controls.map((control) => warmUp(stage, control).then(() => baseline(stage, control, 0))),
    );
    const isCalm = (): boolean => !controls.some((control) => flowIs(stage, control, ({ lagging }) => lagging));
    const passages = disrupt(stage, trials, steps, { watching, isCalm });
    await together<unknown>([watching, passages]);
    await together(controls.map((subject) => stopTraffic(stage, subject)));
    return await passages;
  } finally {
    stopObserving();
  }
}

/** Returns the trials that have another repeat to run. */
async function restore(stage: Stage, passages: Passage[], disruption: DisruptionName): Promise<TrialSubject[]> {
  const goesOn = ({ settled, subject }: Passage): boolean => settled && subject.recorder.repeat < subject.trial.repeat;
  const [going, ending] = [passages.filter(goesOn), passages.filter((passage) => !goesOn(passage))];
  await stage.together(ending.map(({ subject, settled }) => finish(stage, subject, settled ? "done" : "gave up")));

  if (needsVictimNode(disruption)) {
    for (const { trial, recorder } of going.map(({ subject }) => subject)) {
      stage.progress.trialStep(trial.id, "restoring", recorder.repeat, trial.repeat);
    }
    await undoChanges(stage.cluster, stage.signal);
    stage.node.record("restored");
  }
  for (const { target, victims } of going) {
    for (const [step, uids] of victims) await DISRUPTION_TABLE[step].restore?.(target, uids);
  }
  return going.map(({ subject }) => subject);
}

async function finish(
  { progress }: Stage,
  { trial, logs, recorder }: TrialSubject,
  step: "done" | "gave up",
): Promise<void> {
  await logs.readRest();
  recorder.finish();
  progress.trialStep(trial.id, step, recorder.repeat, trial.repeat);
}
