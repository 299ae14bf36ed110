import { dropStaleRoutes } from "../../cluster/nodes/conntrack.js";
import type { DisruptionTarget } from "../../disruption/disruption.js";
import { replacementsToGo } from "../../disruption/pods.js";
import { DISRUPTION_TABLE } from "../../disruption/table.js";
import { stepsOf, stopsNode, type Step } from "../../model/disruptions.js";
import { observeOverdue } from "../../observe/overdue.js";
import { delaysOf, NO_LAG } from "../../traffic/lag.js";
import { sleep, waitFor } from "../../wait.js";
import type { Stage } from "../round/stage.js";
import type { TrialSubject } from "../round/subject.js";
import { createTurns, type Turn } from "../round/turns.js";
import { baseline, enter, flowIs, stopTraffic, warmUp } from "./phases.js";

const LOG_END_DEADLINE_SECONDS = 20;
// Routes and events can trail the last pod.
export const TAIL_MS = 1000;

/** One trial's way through one repeat. */
export interface Passage {
  subject: TrialSubject;
  target: DisruptionTarget;
  /** Of each step that has begun. */
  victims: Map<Step, string[]>;
  /** Every step so far has settled, which the next step and the next repeat need. */
  settled: boolean;
}

export function longestDisruptionSeconds({ trial, input }: Pick<TrialSubject, "trial" | "input">): number {
  const { baselineSeconds, lag = NO_LAG, slowRequestSeconds = 0 } = trial.traffic;
  const around = baselineSeconds + delaysOf(lag).takeUpMs / 1000 + slowRequestSeconds + LOG_END_DEADLINE_SECONDS;
  return stepsOf(trial.disruption).reduce(
    (sum, step) => sum + DISRUPTION_TABLE[step].deadlineSeconds(trial, input) + around,
    0,
  );
}

/**
 * Takes the trials through the steps of their disruption. Each one's traffic begins when its turn comes, and stops as soon
 * as it is through. No baseline begins before the controls are `watching`, and a turn waits while they show that the machine is not calm.
 */
export async function disrupt(
  stage: Stage,
  subjects: TrialSubject[],
  steps: Step[],
  { watching, isCalm }: { watching: Promise<unknown>; isCalm: () => boolean },
): Promise<Passage[]> {
  const { cores, node, progress, signal, together } = stage;
  const passages = subjects.map((subject) => passageOf(stage, subject));
  const showWaiting = ({ trial, recorder }: TrialSubject): void =>
    progress.trialStep(trial.id, "waiting", recorder.repeat, trial.repeat);
  subjects.forEach(showWaiting);

  for (const step of steps) {
    const ofNode = DISRUPTION_TABLE[step].node;
    const going = passages.filter(({ settled }) => settled);
    if (going.length === 0) break;
    const injectNode = async (): Promise<void> =>
      ofNode?.inject(
        node,
        going.map(({ subject }) => subject.trial),
      );

    async function carryOut(passage: Passage, turn?: Turn): Promise<void> {
      await settle(stage, passage, step, turn);
      if (passage.settled && step !== steps.at(-1)) return;
      await stopTraffic(stage, passage.subject);
      showWaiting(passage.subject);
    }

    if (stopsNode(step)) {
      // It befalls them all at once.
      await together(going.map((passage) => begin(stage, passage, step, watching)));
      await together(going.map((passage) => markInjected(stage, passage, step)));
      await injectNode();
      await together(going.map((passage) => carryOut(passage)));
    } else {
      await injectNode();
      const takeTurn = createTurns(cores, isCalm, signal);
      const inTurn = going.map(async (passage) => {
        const turn = await takeTurn();
        try {
          signal.throwIfAborted();
          await begin(stage, passage, step, watching);
          await markInjected(stage, passage, step);
          await carryOut(passage, turn);
        } finally {
          turn.end();
        }
      });
      await together([...inTurn, ofNode?.settled?.(node) ?? Promise.resolve()]);
    }
  }
  return passages;
}

function passageOf(stage: Stage, subject: TrialSubject): Passage {
  const { cluster, node, signal } = stage;
  const trafficIsClean = (): boolean => flowIs(stage, subject, ({ clean }) => clean);
  const mayDropRoutes = cluster.can.reachNodes && !subject.isReadOnly && subject.service !== "";
  const probeNodes = mayDropRoutes ? [...new Set(stage.probes.members.flatMap((member) => member.node ?? []))] : [];
  const target = { ...subject, cluster, node, probeNodes, trafficIsClean, signal };
  return { subject, target, victims: new Map(), settled: true };
}

/** Returns when traffic is reaching the step's victims, and their logs are followed. */
async function begin(stage: Stage, passage: Passage, step: Step, watching: Promise<unknown>): Promise<void> {
  const { subject, target } = passage;
  const { baselineSeconds } = subject.trial.traffic;
  const isFirst = passage.victims.size === 0;
  if (isFirst) {
    await warmUp(stage, subject);
    const count = await dropStaleRoutes(stage.cluster, target.probeNodes, { service: target.service }, stage.signal);
    stage.recorder.write("harness", { type: "routes-dropped", count });
    await watching;
    await baseline(stage, subject, baselineSeconds);
  }
  const victims = DISRUPTION_TABLE[step].victims(target);
  passage.victims.set(step, victims);
  // An earlier step may have only just started these pods.
  if (!isFirst && victims.length > 0) await sleep(baselineSeconds * 1000, stage.signal);
  await subject.logs.follow(victims);
  if (stopsNode(step)) subject.logs.expectLoss(victims);
}

async function markInjected(stage: Stage, { subject, victims }: Passage, step: Step): Promise<void> {
  if (victims.size === 1) await enter(stage, subject, "disruption");
  const node = DISRUPTION_TABLE[step].node && stage.node.name;
  subject.recorder.write("harness", { type: "injected", victims: victims.get(step) ?? [], step, node });
  if (step === "poweroff" || step === "force-delete") await subject.routing?.expectStop(victims.get(step) ?? []);
}

async function settle({ cluster, signal }: Stage, passage: Passage, step: Step, turn?: Turn): Promise<void> {
  const { target } = passage;
  const { view, logs, recorder, routing } = passage.subject;
  const disruption = DISRUPTION_TABLE[step];
  const victims = passage.victims.get(step) ?? [];
  await disruption.inject?.(target, victims);
  turn?.endWhenStarted(() => replacementsToGo(target, victims));
  const stopObserving = observeOverdue(cluster, view, recorder, signal);
  const settlement = await disruption.settled(target, victims).finally(stopObserving);
  recorder.write("harness", { type: "settlement", ...settlement });
  passage.settled = settlement.outcome === "settled";

  await routing?.untilCaughtUp();
  await Promise.all([sleep(TAIL_MS, signal), view.catchUp(signal)]);
  const logsEnded = (): boolean => !victims.some((uid) => !view.pods.has(uid) && logs.isOpen(uid));
  await waitFor(logsEnded, { timeoutMs: LOG_END_DEADLINE_SECONDS * 1000, signal });
}
