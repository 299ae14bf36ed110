import { once, setMaxListeners } from "node:events";
import type { Recorder } from "../record/writer.js";
import { createCollector, recordClock } from "../traffic/collector.js";
import { dropStaleRoutes } from "../traffic/conntrack.js";
import { allEnded, sleep } from "../wait.js";
import { baseline, disrupt, stopTraffic, warmUp, type Stage } from "./repeat.js";
import type { Subject } from "./subject.js";
import { createTurns, type TakeTurn } from "./turns.js";

const PULL_EVERY_MS = 250;
// kube-proxy syncs once a second. A request that meets it halfway times out, and holds up the warm-up.
const FIRST_ROUTES_MS = 1500;
const LAST_PULL_DEADLINE_MS = 5000;

/** Takes the subjects through their repeats in step with each other, while the probe's entries flow into the record. */
export async function runRepeats(
  subjects: Subject[],
  round: Omit<Stage, "collector"> & { recorder: Recorder; cores: number },
): Promise<void> {
  const { channel, progress } = round;
  const collector = createCollector(channel, new Map(subjects.map(({ key, recorder }) => [key, recorder])));
  const ended = new AbortController();
  const stage: Stage = { ...round, collector, signal: AbortSignal.any([round.signal, channel.lost, ended.signal]) };
  setMaxListeners(0, stage.signal);
  // Of the repeats that have ended.
  const totals = new Map(subjects.map((subject) => [subject, { sent: 0, failed: 0 }]));

  function showCounts(subject: Subject, current: { sent: number; failed: number }): { sent: number; failed: number } {
    const earlier = totals.get(subject) ?? { sent: 0, failed: 0 };
    const sum = { sent: earlier.sent + current.sent, failed: earlier.failed + current.failed };
    if (subject.trial) progress.trialCounts(subject.trial.id, sum.sent, sum.failed);
    return sum;
  }

  async function keepPulling(): Promise<never> {
    for (;;) {
      await collector.pull();
      for (const subject of subjects) {
        const status = collector.statusOf(subject.key);
        if (status) showCounts(subject, status);
      }
      await sleep(PULL_EVERY_MS, stage.signal);
    }
  }

  /** Returns the subject if it has another repeat to run. */
  async function runRepeat(
    subject: Subject,
    repeat: number,
    takeTurn: TakeTurn,
    watched: Promise<unknown>,
  ): Promise<Subject[]> {
    const { trial, target } = subject;
    if (!trial) return [];
    progress.trialStep(trial.id, "waiting", repeat, trial.repeat);
    const endTurn = await takeTurn();
    let settled: boolean;
    try {
      stage.signal.throwIfAborted();
      await warmUp(stage, subject, repeat);
      const count = await dropStaleRoutes(round.cluster, target.service, stage.signal);
      round.recorder.write("harness", { type: "routes-dropped", count });
      await watched;
      await baseline(stage, subject);
      settled = await disrupt(stage, subject, trial, endTurn);
    } finally {
      endTurn();
    }
    totals.set(subject, showCounts(subject, await stopTraffic(stage, subject)));
    const goesOn = settled && repeat < trial.repeat;
    if (!goesOn) {
      await subject.logs.readRest();
      subject.recorder.finish();
    }
    progress.trialStep(trial.id, goesOn ? "waiting" : settled ? "done" : "gave up", repeat, trial.repeat);
    return goesOn ? [subject] : [];
  }

  // The first step to fail ends the waits of the others.
  const together = <T>(steps: Promise<T>[]): Promise<T[]> =>
    allEnded(steps.map((step) => step.catch((error: unknown) => (ended.abort(error), Promise.reject(error as Error)))));

  void keepPulling().catch((error: unknown) => ended.abort(error));
  try {
    const controls = subjects.filter(({ trial }) => !trial);
    let trials = subjects.filter(({ trial }) => trial);
    await sleep(FIRST_ROUTES_MS, stage.signal);
    for (let repeat = 1; trials.length > 0; repeat++) {
      round.recorder.repeat = repeat;
      await recordClock(channel, round.recorder);
      const watched = together(
        controls.map((control) => warmUp(stage, control, repeat).then(() => baseline(stage, control))),
      );
      const takeTurn = createTurns(round.cores, stage.signal);
      const going = together(trials.map((subject) => runRepeat(subject, repeat, takeTurn, watched)));
      await together<unknown>([watched, going]);
      trials = (await going).flat();
      await together(controls.map((subject) => stopTraffic(stage, subject)));
    }
  } catch (error) {
    stage.signal.throwIfAborted();
    throw error;
  } finally {
    ended.abort();
    // An interrupted run keeps what the probe and the pods have seen.
    const rest = Promise.allSettled([collector.pull(), ...subjects.map(({ logs }) => logs.readRest())]);
    await Promise.race([rest, once(AbortSignal.timeout(LAST_PULL_DEADLINE_MS), "abort")]);
  }
}
