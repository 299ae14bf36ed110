import { once, setMaxListeners } from "node:events";
import { allEnded, sleep } from "../../basics/wait.js";
import type { Cluster } from "../../cluster/cluster.js";
import type { VictimNode } from "../../disruption/disruption.js";
import type { Stage } from "../../model/run-facts.js";
import type { Recorder } from "../../record/writer.js";
import { createCollector, PULL_EVERY_MS, type Collector } from "../../traffic/control/collector.js";
import type { Probes } from "../../traffic/control/probes.js";
import type { Progress } from "../progress.js";
import type { Subject } from "./subject.js";

const LAST_PULL_DEADLINE_MS = 5000;

/** What the trials or claims of a round share, once its probe answers. */
export interface RunningRound {
  cluster: Cluster;
  runId: string;
  cores: number;
  probes: Probes;
  controls: Subject[];
  collector: Collector;
  /** The round's own record. */
  recorder: Recorder;
  node: VictimNode;
  progress: Progress;
  /** How long each variant's latest disruption took, in this round or an earlier one. */
  settlingMs: Map<string, number>;
  beginStage(this: void, stage: Stage): void;
  /** Aborts when the run is interrupted, the probe is lost or a step fails. */
  signal: AbortSignal;
  /** Waits for steps that run side by side. The first one to fail aborts the waits of the others. */
  together<T>(this: void, steps: Promise<T>[]): Promise<T[]>;
}

/** Runs `work` while the probe's entries flow into the subjects' records. */
export async function withRunningRound(
  round: Omit<RunningRound, "collector" | "together">,
  subjects: Subject[],
  work: (round: RunningRound) => Promise<void>,
): Promise<void> {
  const { probes, progress } = round;
  const collector = createCollector(probes, new Map(subjects.map(({ key, recorder }) => [key, recorder])));
  const ended = new AbortController();
  const signal = AbortSignal.any([round.signal, probes.lost, ended.signal]);
  setMaxListeners(0, signal);
  const together: RunningRound["together"] = (steps) =>
    allEnded(steps.map((step) => step.catch((error: unknown) => (ended.abort(error), Promise.reject(error as Error)))));

  async function keepPulling(): Promise<never> {
    for (;;) {
      await collector.pull();
      for (const { key, trial, totals } of subjects) {
        const status = collector.statusOf(key);
        if (trial && status) progress.trialCounts(trial.id, totals.sent + status.sent, totals.failed + status.failed);
      }
      await sleep(PULL_EVERY_MS, signal);
    }
  }

  const startMs = Date.now();
  void keepPulling().catch((error: unknown) => ended.abort(error));
  try {
    await work({ ...round, node: { ...round.node, signal }, collector, signal, together });
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    ended.abort();
    for (const outage of round.cluster.api.outages.filter(({ toMs }) => toMs >= startMs))
      round.recorder.write("harness", { type: "api-outage", ...outage });
    // Even an interrupted run records what the probe and the pods have seen.
    const rest = Promise.allSettled([collector.pull(), ...subjects.map(({ logs }) => logs.readRest())]);
    await Promise.race([rest, once(AbortSignal.timeout(LAST_PULL_DEADLINE_MS), "abort")]);
  }
}
