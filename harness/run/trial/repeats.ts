import { sleep } from "../../basics/wait.js";
import { LOCAL_VOLUME } from "../../disruption/pods.js";
import { DISRUPTION_TABLE } from "../../disruption/table.js";
import { undoChanges } from "../../disruption/undo/undo.js";
import { needsVictimNode, stepsOf, stopsNode, type DisruptionName, type Step } from "../../model/disruptions.js";
import { observeConnections } from "../../observe/connections.js";
import { observeExits } from "../../observe/exits.js";
import type { RunningRound } from "../round/running-round.js";
import { showStep, untilAtRest, type Subject, type TrialSubject } from "../round/subject.js";
import { disrupt, longestDisruptionSeconds, type Repeat } from "./disrupt.js";
import { tryRequests } from "./first-requests.js";
import { reachGateway } from "./gateway.js";
import { startControls, stopTraffic, TRAFFIC_WAITS_SECONDS } from "./phases.js";
import { isPlaced, placePods } from "./place.js";
import { recordServer } from "./server.js";

// kube-proxy syncs once a second. A request that is sent during a sync times out, and holds up the warm-up.
export const FIRST_ROUTES_MS = 1500;
const RESTORE_AND_PLACE_SECONDS = 600;

export function longestRepeatSeconds(subject: TrialSubject): number {
  const { readyTimeoutSeconds, disruption, traffic } = subject.trial;
  const preparation = readyTimeoutSeconds + (needsVictimNode(disruption) ? RESTORE_AND_PLACE_SECONDS : 0);
  const waits = TRAFFIC_WAITS_SECONDS + (subject.client?.longestSeconds ?? 0);
  return preparation + waits + traffic.baselineSeconds + longestDisruptionSeconds(subject);
}

/** Takes trials of one disruption through their repeats, in step with each other. */
export async function runRepeats(round: RunningRound, subjects: TrialSubject[]): Promise<void> {
  const { cluster, probes, controls } = round;
  let trials = await keepRunnable(round, subjects, async (subject) => {
    const cannotMove = cluster.can.provideVolumes && needsVictimNode(subject.trial.disruption) && subject.sharesVolume;
    if (cannotMove) return `Its pods share a volume claim. ${LOCAL_VOLUME}`;
    const refusal = await tryRequests(round, subject);
    await recordServer(round, subject);
    return refusal ?? reachGateway(round, subject);
  });
  // conntrack's events do not say which of several probes they are about.
  const [node, ...others] = probes.members.flatMap((member) => member.node ?? []);
  const stopObserving =
    cluster.can.reachNodes && node && others.length === 0 ? observeConnections(cluster, node, subjects) : undefined;
  try {
    for (let repeat = 1; trials[0]; repeat++) {
      const { disruption } = trials[0].trial;
      for (const { recorder } of [round, ...controls, ...trials]) recorder.repeat = repeat;
      round.beginStage("prepare");
      trials = await prepare(round, trials, disruption);
      if (trials.length === 0) return;
      const deployedAtMs = Math.max(...[...controls, ...trials].map((subject) => subject.deployedAtMs ?? 0));
      await sleep(Math.max(0, deployedAtMs + FIRST_ROUTES_MS - performance.now()), round.signal);
      trials = await restore(round, await measure(round, trials, stepsOf(disruption)), disruption);
    }
  } finally {
    stopObserving?.();
  }
}

/** Returns the trials for which `whyNot` gives no reason. It records the reason for each other one and finishes it. */
async function keepRunnable(
  round: RunningRound,
  trials: TrialSubject[],
  whyNot: (subject: TrialSubject) => Promise<string | undefined>,
): Promise<TrialSubject[]> {
  const kept = trials.map(async (subject) => {
    const detail = await whyNot(subject);
    if (detail === undefined) return [subject];
    subject.recorder.write("harness", { type: "prevented", detail: await subject.confinement.explain(detail) });
    await finish(round, subject, "gave up");
    return [];
  });
  return (await round.together(kept)).flat();
}

/** Returns the trials whose pods are ready and on the nodes where the disruption needs them. */
async function prepare(
  round: RunningRound,
  trials: TrialSubject[],
  disruption: DisruptionName,
): Promise<TrialSubject[]> {
  const { cluster, node, signal, progress } = round;
  let refusal: string | undefined;
  for (const step of stepsOf(disruption)) refusal ??= await DISRUPTION_TABLE[step].node?.prepare?.(node);
  const isPlacing = needsVictimNode(disruption) && refusal === undefined;
  if (isPlacing) {
    for (const subject of trials) showStep(progress, subject, "placing");
    await placePods(trials, node);
  }

  const misplaced = `drainlab could not put one of its pods on ${node.name} and the rest elsewhere. Remove what ties them to a node.`;
  return keepRunnable(round, trials, async (subject) => {
    if (subject.client?.hasFailed) return "No further repeat was run with a client that does not work.";
    const detail = refusal ?? (await untilAtRest(cluster, subject, signal));
    return detail ?? (isPlacing && !isPlaced(subject, node.name) ? misplaced : undefined);
  });
}

async function measure(round: RunningRound, trials: TrialSubject[], steps: Step[]): Promise<Repeat[]> {
  const { cluster, probes, controls, together } = round;
  round.beginStage("traffic");
  const stopObserving = observeExits(cluster, trials);
  try {
    await probes.recordClock();
    const controlsUp = startControls(round);
    const repeats = disrupt(round, trials, steps, controlsUp);
    await together<unknown>([controlsUp, repeats]);
    await together(controls.map((subject) => stopTraffic(round, subject)));
    return await repeats;
  } finally {
    stopObserving();
  }
}

/** Returns the trials that have another repeat to run. */
async function restore(round: RunningRound, repeats: Repeat[], disruption: DisruptionName): Promise<TrialSubject[]> {
  round.beginStage("restore");
  const goesOn = ({ settled, subject }: Repeat): boolean => settled && subject.recorder.repeat < subject.trial.repeat;
  const [going, ending] = [repeats.filter(goesOn), repeats.filter((repeat) => !goesOn(repeat))];
  await round.together(ending.map(({ subject, settled }) => finish(round, subject, settled ? "done" : "gave up")));

  // After the last repeat, the clean-up brings back a node that is off, or deletes the whole cluster.
  if (going.length === 0 && stepsOf(disruption).some(stopsNode)) return [];
  if (needsVictimNode(disruption)) {
    for (const { subject } of going) showStep(round.progress, subject, "restoring");
    await undoChanges(round.cluster, round.signal);
    round.node.record("restored");
  }
  const restored = going.map((repeat) => keepRunnable(round, [repeat.subject], () => restorePods(repeat)));
  return (await round.together(restored)).flat();
}

async function restorePods({ target, victims }: Repeat): Promise<string | undefined> {
  for (const [step, uids] of victims) {
    const refusal = await DISRUPTION_TABLE[step].restore?.(target, uids);
    if (typeof refusal === "string") return refusal;
  }
  return undefined;
}

async function finish({ progress }: RunningRound, subject: Subject, step: "done" | "gave up"): Promise<void> {
  await subject.logs.readRest();
  subject.recorder.finish();
  showStep(progress, subject, step);
}
