import type { Cluster } from "../cluster/cluster.js";
import { DISRUPTION_TABLE } from "../disruption/table.js";
import type { TrafficPhase } from "../record/entries.js";
import type { Trial } from "../scenario/trial.js";
import type { Channel } from "../traffic/channel.js";
import type { Collector } from "../traffic/collector.js";
import type { FlowStatus } from "../traffic/protocol.js";
import { sleep, waitFor } from "../wait.js";
import { APP_PORT } from "../workload/sample-app.js";
import type { Progress } from "./progress.js";
import type { Subject } from "./subject.js";

const WARM_UP_DEADLINE_SECONDS = 30;
// Longer than a request can take before it times out.
const REQUEST_DEADLINE_SECONDS = 30;
const LOG_END_DEADLINE_SECONDS = 20;
// Pods that take longer are waiting for something else than the machine.
const LONGEST_POD_START_MS = 40_000;
// Routes and events can trail the last pod.
const TAIL_MS = 1000;

/** What the steps of a repeat share with the rest of their round. */
export interface Stage {
  cluster: Cluster;
  channel: Channel;
  collector: Collector;
  progress: Progress;
  signal: AbortSignal;
}

export function longestRepeatSeconds(trial: Trial): number {
  const waits = WARM_UP_DEADLINE_SECONDS + 2 * REQUEST_DEADLINE_SECONDS + LOG_END_DEADLINE_SECONDS;
  return waits + trial.traffic.baselineSeconds + DISRUPTION_TABLE[trial.disruption].deadlineSeconds(trial);
}

function announce({ progress }: Stage, { recorder, trial }: Subject, phase: TrafficPhase): void {
  recorder.write("harness", { type: "phase", phase });
  if (trial) progress.trialStep(trial.id, phase, recorder.repeat, trial.repeat);
}

async function untilFlow(
  stage: Stage,
  subject: Subject,
  test: (status: FlowStatus) => boolean,
  seconds: number,
): Promise<void> {
  const holds = (): boolean => {
    const status = stage.collector.statusOf(subject.key);
    return status?.repeat === subject.recorder.repeat && test(status);
  };
  await waitFor(holds, { timeoutMs: seconds * 1000, signal: stage.signal });
}

/** Reaching the deadline is not judged here: the baseline or the terminations will show what was wrong. */
export async function warmUp(stage: Stage, subject: Subject, repeat: number): Promise<void> {
  const { channel } = stage;
  const { key, view } = subject;
  subject.recorder.repeat = repeat;
  announce(stage, subject, "warm-up");
  const route = (): Promise<void> => {
    const addresses = view.endpoints.filter(({ ready }) => ready).map(({ address }) => `${address}:${APP_PORT}`);
    return channel.call("route", key, addresses);
  };
  // A call fails only when the probe is lost, which ends the whole round.
  view.onEndpoints = () => void route().catch(() => undefined);
  await Promise.all([channel.call("start", { ...subject.target, repeat }), route()]);
  await untilFlow(stage, subject, ({ warm }) => warm, WARM_UP_DEADLINE_SECONDS);
}

export async function baseline(stage: Stage, subject: Subject): Promise<void> {
  await stage.channel.call("enter", subject.key, "baseline");
  announce(stage, subject, "baseline");
  await sleep((subject.trial?.traffic.baselineSeconds ?? 0) * 1000, stage.signal);
  // Warm-up requests never count, so none may still be open for the disruption to cut.
  await untilFlow(stage, subject, ({ openWarmUpRequests }) => openWarmUpRequests === 0, REQUEST_DEADLINE_SECONDS);
}

/** Returns whether the disruption settled, which another repeat needs. */
export async function disrupt(stage: Stage, subject: Subject, trial: Trial, endTurn: () => void): Promise<boolean> {
  const { cluster, channel, signal } = stage;
  const { namespace, view, logs, recorder } = subject;
  const disruption = DISRUPTION_TABLE[trial.disruption];
  const target = { api: cluster.api, trial, namespace, view, signal };

  const victims = disruption.victims(target);
  await logs.follow(victims);
  await channel.call("enter", subject.key, "disruption");
  announce(stage, subject, "disruption");
  await disruption.inject(target);
  recorder.write("harness", { type: "injected", victims });
  const hasStarted = (): boolean => disruption.hasStartedPods(target, victims);
  void waitFor(hasStarted, { timeoutMs: LONGEST_POD_START_MS, signal }).then(endTurn, endTurn);
  const settlement = await disruption.settled(target, victims);
  recorder.write("harness", { type: "settlement", ...settlement });

  await sleep(TAIL_MS, signal);
  const logsEnded = (): boolean => !victims.some((uid) => !view.pods.has(uid) && logs.isOpen(uid));
  await waitFor(logsEnded, { timeoutMs: LOG_END_DEADLINE_SECONDS * 1000, signal });
  return settlement.outcome === "settled";
}

/** Returns when the subject's last request has ended and is in the record. */
export async function stopTraffic(stage: Stage, subject: Subject): Promise<FlowStatus> {
  const status = await stage.channel.call("stop", subject.key);
  await stage.collector.pull();
  return status;
}
