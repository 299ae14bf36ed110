import { sleep, waitFor } from "../../basics/wait.js";
import { dropStaleRoutes } from "../../cluster/nodes/conntrack.js";
import { unfinished, type DisruptionTarget } from "../../disruption/disruption.js";
import { areGone, replacementsToGo } from "../../disruption/pods.js";
import { DISRUPTION_TABLE } from "../../disruption/table.js";
import { stepsOf, stopsNode, type Step } from "../../model/disruptions.js";
import { signalTimeOf } from "../../model/hook-time.js";
import type { Trial } from "../../model/trial.js";
import { observeOverdue } from "../../observe/overdue.js";
import { delaysOf, NO_LAG } from "../../traffic/lag.js";
import { SLOW_IN_FLIGHT_SECONDS } from "../../traffic/probe/request-mix.js";
import type { RunningRound } from "../round/running-round.js";
import { showStep, type TrialSubject } from "../round/subject.js";
import { createTurns, type Turn } from "../round/turns.js";
import { CATCH_UP_SECONDS, untilGatewayCaughtUp } from "./gateway.js";
import { holdAtNewPods } from "./holding.js";
import { baseline, enter, flowIs, stopTraffic, warmUp } from "./phases.js";

const LOG_END_DEADLINE_SECONDS = 20;
// Route changes and events can still arrive after the last pod has gone.
export const TAIL_MS = 1000;

/** The state of one trial during one repeat. */
export interface Repeat {
  subject: TrialSubject;
  target: DisruptionTarget;
  /** The pod UIDs of each step that has begun. */
  victims: Map<Step, string[]>;
  /** Whether every step so far has settled. If not, no further step or repeat runs. */
  settled: boolean;
}

export function longestDisruptionSeconds({ trial, input }: TrialSubject): number {
  const { baselineSeconds, lag = NO_LAG, gateway, slowRequestSeconds = 0 } = trial.traffic;
  const lagSeconds = delaysOf(lag).takeUpMs / 1000 + (gateway ? CATCH_UP_SECONDS : 0);
  const around = baselineSeconds + lagSeconds + slowRequestSeconds + LOG_END_DEADLINE_SECONDS;
  const deadlines = stepsOf(trial.disruption).map((step) => DISRUPTION_TABLE[step].deadlineSeconds(trial, input));
  return deadlines.reduce((sum, seconds) => sum + seconds + around, 0);
}

/**
 * Takes the trials through the steps of their disruption. A trial gets traffic from when it is next in line until its
 * last step ends. No baseline begins before the controls have started, and a turn waits while they are not calm.
 */
export async function disrupt(
  round: RunningRound,
  subjects: TrialSubject[],
  steps: Step[],
  controlsUp: Promise<unknown>,
): Promise<Repeat[]> {
  const { cores, controls, node, progress, signal, together } = round;
  const isCalm = (): boolean => !controls.some((control) => flowIs(round, control, ({ lagging }) => lagging));
  const repeats = subjects.map((subject) => repeatOf(round, subject));
  for (const subject of subjects) showStep(progress, subject, "waiting");

  for (const step of steps) {
    const ofNode = DISRUPTION_TABLE[step].node;
    const going = repeats.filter(({ settled }) => settled);
    if (going.length === 0) break;
    const trials = going.map(({ subject }) => subject.trial);

    async function finishStep(repeat: Repeat, turn?: Turn): Promise<void> {
      await settle(round, repeat, step, turn);
      if (repeat.settled && step !== steps.at(-1)) return;
      await stopTraffic(round, repeat.subject);
      showStep(progress, repeat.subject, "waiting");
    }

    if (stopsNode(step)) {
      // Powering off a node disrupts every trial of the round at once.
      await together(going.map((repeat) => begin(round, repeat, step, controlsUp)));
      await together(going.map((repeat) => markInjected(round, repeat, step)));
      await ofNode?.inject(node, trials);
      await together(going.map((repeat) => finishStep(repeat)));
    } else {
      await ofNode?.inject(node, trials);
      const takeTurn = createTurns(cores, isCalm, signal);
      const inTurn = slowestFirst(round, going).map(async (repeat) => {
        const turn = await takeTurn();
        try {
          signal.throwIfAborted();
          await begin(round, repeat, step, controlsUp, turn);
          await markInjected(round, repeat, step);
          await finishStep(repeat, turn);
        } finally {
          turn.end();
        }
      });
      await together([...inTurn, ofNode?.settled?.(node) ?? Promise.resolve()]);
    }
  }
  return repeats;
}

/** A round ends with its last trial, so the slowest go first: by their last disruption, or else by their settings. */
function slowestFirst({ settlingMs }: RunningRound, repeats: Repeat[]): Repeat[] {
  const guessMs = ({ settings, expect }: Trial): number =>
    expect.because.includes("sigkill") ? settings.graceSeconds * 1000 : signalTimeOf(settings).signalMs;
  const msOf = ({ subject: { trial } }: Repeat): number => settlingMs.get(trial.variant) ?? guessMs(trial);
  return repeats.toSorted((a, b) => msOf(b) - msOf(a));
}

function repeatOf(round: RunningRound, subject: TrialSubject): Repeat {
  const { cluster, node, signal } = round;
  const trafficIsClean = (): boolean => flowIs(round, subject, ({ clean }) => clean);
  const mayDropRoutes = cluster.can.reachNodes && !subject.isReadOnly && subject.service !== "";
  const probeNodes = mayDropRoutes ? [...new Set(round.probes.members.flatMap((member) => member.node ?? []))] : [];
  const victims: Repeat["victims"] = new Map();
  async function windDown(): Promise<void> {
    if (victims.size === stepsOf(subject.trial.disruption).length) await round.probes.callAll("windDown", subject.key);
  }
  const target = { ...subject, cluster, node, probeNodes, trafficIsClean, windDown, signal };
  return { subject, target, victims, settled: true };
}

/** Returns when traffic is reaching the step's victims, their logs are followed, and the trial's turn has begun. */
async function begin(
  round: RunningRound,
  repeat: Repeat,
  step: Step,
  controlsUp: Promise<unknown>,
  turn?: Turn,
): Promise<void> {
  const { subject, target } = repeat;
  const { baselineSeconds, slowRequestSeconds } = subject.trial.traffic;
  const isFirst = repeat.victims.size === 0;
  if (isFirst) {
    await warmUp(round, subject);
    const count = await dropStaleRoutes(round.cluster, target.probeNodes, { service: target.service }, round.signal);
    round.recorder.write("harness", { type: "routes-dropped", count });
    await controlsUp;
    const leastSeconds = subject.target.requests || slowRequestSeconds ? 0 : SLOW_IN_FLIGHT_SECONDS;
    await baseline(round, subject, Math.max(baselineSeconds, leastSeconds));
  }
  await turn?.begin();
  const victims = DISRUPTION_TABLE[step].victims(target);
  repeat.victims.set(step, victims);
  if (step === "rollback") await holdAtNewPods(round, subject);
  // An earlier step may have only just started these pods.
  if (!isFirst && victims.length > 0) await sleep(baselineSeconds * 1000, round.signal);
  await subject.logs.follow(victims);
  if (stopsNode(step)) subject.logs.expectLoss(victims);
}

async function markInjected(round: RunningRound, { subject, victims }: Repeat, step: Step): Promise<void> {
  if (victims.size === 1) await enter(round, subject, "disruption");
  const node = DISRUPTION_TABLE[step].node && round.node.name;
  subject.recorder.write("harness", { type: "injected", victims: victims.get(step) ?? [], step, node });
  if (step === "poweroff" || step === "force-delete") await subject.routing?.expectStop(victims.get(step) ?? []);
}

async function settle(round: RunningRound, repeat: Repeat, step: Step, turn?: Turn): Promise<void> {
  const { cluster, signal } = round;
  const { target } = repeat;
  const { view, logs, recorder, routing } = repeat.subject;
  const disruption = DISRUPTION_TABLE[step];
  const victims = repeat.victims.get(step) ?? [];
  const startMs = performance.now();
  const refusal = await disruption.inject?.(target, victims);
  turn?.endWhenStarted(() => replacementsToGo(target, victims));
  const stopObserving = observeOverdue(cluster, view, recorder, signal);
  const settling =
    typeof refusal === "string" ? Promise.resolve(unfinished(refusal)) : disruption.settled(target, victims);
  const settlement = await settling.finally(stopObserving);
  recorder.write("harness", { type: "settlement", ...settlement });
  repeat.settled = settlement.outcome === "settled";
  round.settlingMs.set(target.trial.variant, performance.now() - startMs);

  await Promise.all([routing?.untilCaughtUp(), repeat.settled && untilGatewayCaughtUp(round, repeat.subject)]);
  const logsEnded = (): boolean => !victims.some((uid) => !view.pods.has(uid) && logs.isOpen(uid));
  // After a force delete, a process outlives its pod's object.
  const areDead = repeat.settled && victims.length > 0 && areGone(target, victims) && logsEnded();
  await Promise.all([sleep(TAIL_MS, signal), view.catchUp(signal), areDead && target.windDown()]);
  await waitFor(logsEnded, { timeoutMs: LOG_END_DEADLINE_SECONDS * 1000, signal });
}
