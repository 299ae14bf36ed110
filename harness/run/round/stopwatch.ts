/** Splits a run's time and CPU time among its stages, which follow one another with no gap. */
import { cpus } from "node:os";
import type { Stage, StageTime } from "../../model/run-facts.js";

type Reading = Pick<StageTime, "durationMs" | "machineCpuMs" | "ownCpuMs">;

export interface Stopwatch {
  /** Ends the stage before. A stage that comes again in a round, as in a second repeat, adds to its entry. */
  begin(this: void, stage: Stage, round?: number): void;
  stop(): void;
}

function readClocks(): Reading {
  const { user, system } = process.cpuUsage();
  return {
    durationMs: Math.round(performance.now()),
    machineCpuMs: cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys + times.irq, 0),
    ownCpuMs: Math.round((user + system) / 1000),
  };
}

export function createStopwatch(stages: StageTime[], read = readClocks): Stopwatch {
  let running: { entry: StageTime; since: Reading } | undefined;

  function end(now: Reading): void {
    if (!running) return;
    const { entry, since } = running;
    for (const clock of ["durationMs", "machineCpuMs", "ownCpuMs"] as const) entry[clock] += now[clock] - since[clock];
    running = undefined;
  }

  return {
    begin(stage, round) {
      const since = read();
      end(since);
      const known = stages.find((it) => it.stage === stage && it.round === round);
      const entry = known ?? { stage, round, durationMs: 0, machineCpuMs: 0, ownCpuMs: 0 };
      if (!known) stages.push(entry);
      running = { entry, since };
    },
    stop: () => end(read()),
  };
}
