import type { TrafficPhase } from "../../record/entries.js";
import { SLOW_ANSWER_SECONDS } from "../../traffic/control/channel.js";
import { mergeStatuses, type FlowStatus } from "../../traffic/messages.js";
import { sleep, waitFor } from "../../wait.js";
import type { Stage } from "../round/stage.js";
import type { Subject } from "../round/subject.js";
import { beginRouting } from "./routing.js";

const WARM_UP_DEADLINE_SECONDS = 30;
// Longer than a request can take before it times out.
const REQUEST_DEADLINE_SECONDS = 30;

/** The most that a repeat's traffic adds to its baseline and its disruption. */
export const TRAFFIC_WAITS_SECONDS = WARM_UP_DEADLINE_SECONDS + REQUEST_DEADLINE_SECONDS + SLOW_ANSWER_SECONDS;

function announce({ progress }: Stage, { recorder, trial }: Subject, phase: TrafficPhase): void {
  recorder.write("harness", { type: "phase", phase });
  if (trial) progress.trialStep(trial.id, phase, recorder.repeat, trial.repeat);
}

export function flowIs(stage: Stage, subject: Subject, test: (status: FlowStatus) => boolean): boolean {
  const status = stage.collector.statusOf(subject.key);
  return status?.repeat === subject.recorder.repeat && test(status);
}

async function untilFlow(
  stage: Stage,
  subject: Subject,
  test: (status: FlowStatus) => boolean,
  seconds: number,
): Promise<void> {
  await waitFor(() => flowIs(stage, subject, test), { timeoutMs: seconds * 1000, signal: stage.signal });
}

/** Reaching the deadline is not judged here: the baseline or the terminations will show what was wrong. */
export async function warmUp(stage: Stage, subject: Subject): Promise<void> {
  announce(stage, subject, "warm-up");
  const started = stage.probes.tell("start", { ...subject.target, repeat: subject.recorder.repeat });
  subject.routing = beginRouting(stage, subject);
  await Promise.all([started, subject.routing.begun]);
  await untilFlow(stage, subject, ({ warm }) => warm, WARM_UP_DEADLINE_SECONDS);
}

export async function enter(stage: Stage, subject: Subject, phase: TrafficPhase): Promise<void> {
  await stage.probes.tell("enter", subject.key, phase);
  announce(stage, subject, phase);
}

export async function baseline(stage: Stage, subject: Subject, seconds: number): Promise<void> {
  await enter(stage, subject, "baseline");
  await sleep(seconds * 1000, stage.signal);
  // Warm-up requests never count, so none may still be open for the disruption to cut.
  await untilFlow(stage, subject, ({ openWarmUpRequests }) => openWarmUpRequests === 0, REQUEST_DEADLINE_SECONDS);
}

/** Returns when the subject's last request has ended and is in the record. */
export async function stopTraffic(stage: Stage, subject: Subject): Promise<void> {
  subject.routing?.end();
  const { sent, failed } = mergeStatuses(await stage.probes.tell("stop", subject.key));
  await stage.collector.pull();
  const { trial, totals } = subject;
  totals.sent += sent;
  totals.failed += failed;
  if (trial) stage.progress.trialCounts(trial.id, totals.sent, totals.failed);
}
