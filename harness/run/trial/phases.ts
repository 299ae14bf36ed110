import { sleep, waitFor } from "../../basics/wait.js";
import type { TrafficPhase } from "../../record/entries.js";
import { SLOW_ANSWER_SECONDS } from "../../traffic/control/channel.js";
import { mergeStatuses, type FlowStatus } from "../../traffic/messages.js";
import { beginRouting } from "../round/routing.js";
import type { RunningRound } from "../round/running-round.js";
import { showStep, type Subject } from "../round/subject.js";

const WARM_UP_DEADLINE_SECONDS = 30;
// Every request times out sooner than this.
const REQUEST_DEADLINE_SECONDS = 30;

/** The most that a repeat's traffic adds to its baseline and its disruption. */
export const TRAFFIC_WAITS_SECONDS = WARM_UP_DEADLINE_SECONDS + REQUEST_DEADLINE_SECONDS + SLOW_ANSWER_SECONDS;

type FlowTest = (status: FlowStatus) => boolean;

function announce({ progress }: RunningRound, subject: Subject, phase: TrafficPhase): void {
  subject.recorder.write("harness", { type: "phase", phase });
  showStep(progress, subject, phase);
}

export function flowIs(round: RunningRound, subject: Subject, test: FlowTest): boolean {
  const status = round.collector.statusOf(subject.key);
  return status?.repeat === subject.recorder.repeat && test(status);
}

async function untilFlow(round: RunningRound, subject: Subject, test: FlowTest, seconds: number): Promise<void> {
  await waitFor(() => flowIs(round, subject, test), { timeoutMs: seconds * 1000, signal: round.signal });
}

/** A warm-up that times out is not judged here. The baseline or the terminations will show what was wrong. */
export async function warmUp(round: RunningRound, subject: Subject): Promise<void> {
  announce(round, subject, "warm-up");
  await subject.client?.start(round.signal);
  await subject.client?.untilSuccess(round.signal);
  const started = round.probes.callAll("start", { ...subject.target, repeat: subject.recorder.repeat });
  subject.routing = beginRouting(round, subject);
  await Promise.all([started, subject.routing.begun]);
  await untilFlow(round, subject, ({ warm }) => warm, WARM_UP_DEADLINE_SECONDS);
}

export async function enter(round: RunningRound, subject: Subject, phase: TrafficPhase): Promise<void> {
  await round.probes.callAll("enter", subject.key, phase);
  announce(round, subject, phase);
}

export async function baseline(round: RunningRound, subject: Subject, seconds: number): Promise<void> {
  await enter(round, subject, "baseline");
  await Promise.all([sleep(seconds * 1000, round.signal), subject.client?.untilSuccess(round.signal)]);
  // Warm-up requests never count, so none may still be open for the disruption to cut.
  await untilFlow(round, subject, ({ openWarmUpRequests }) => openWarmUpRequests === 0, REQUEST_DEADLINE_SECONDS);
}

/** A control's traffic stays in its baseline until it is stopped. */
export const startControls = (round: RunningRound): Promise<unknown> =>
  round.together(round.controls.map((control) => warmUp(round, control).then(() => baseline(round, control, 0))));

/** Returns when the subject's last request has ended and is in the record. */
export async function stopTraffic(round: RunningRound, subject: Subject): Promise<void> {
  subject.routing?.end();
  const [statuses] = await Promise.all([round.probes.callAll("stop", subject.key), subject.client?.stop(round.signal)]);
  const { sent, failed, logged } = mergeStatuses(statuses);
  await Promise.all([round.collector.pull(), subject.gateway?.own?.untilLogged(logged, round.signal)]);
  const { trial, totals } = subject;
  totals.sent += sent;
  totals.failed += failed;
  if (trial) round.progress.trialCounts(trial.id, totals.sent, totals.failed);
}
