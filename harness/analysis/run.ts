import type { Recorded } from "../record/entries.js";
import { readRecorded, readRun } from "../record/reader.js";
import { exitCodeOf } from "./outcome.js";
import type { RoundResult, RunResult, TrialResult } from "./result.js";
import { roundFactsOf } from "./round.js";
import { judgeTrial } from "./trial.js";

const NOTHING: Recorded = { harness: [], kubernetes: [], probe: [], nginx: [], app: [] };

/** Judges a stored run. It needs nothing but the record, and holds one trial of that at a time. */
export async function judgeRun(recordFolder: string): Promise<RunResult> {
  const run = await readRun(recordFolder);
  const read = (folder: string): Promise<Recorded> => readRecorded(recordFolder, folder);
  const rounds: RoundResult[] = [];
  const judged = new Map<string, TrialResult>();

  for (const { round, folder, controls, trials, requestsPerSecond } of run.rounds) {
    const facts = roundFactsOf(await read(folder), await Promise.all(controls.map(read)));
    const { worstProbeDelayMs, worstControlDelayMs } = facts;
    rounds.push({ round, trials: trials.length, requestsPerSecond, worstProbeDelayMs, worstControlDelayMs });
    for (const trial of run.trials) {
      const place = trials.find(({ id }) => id === trial.id);
      if (place) judged.set(trial.id, { ...judgeTrial(trial, await read(place.folder), facts), round });
    }
  }

  const trials = run.trials.map(
    (trial) => judged.get(trial.id) ?? { ...judgeTrial(trial, NOTHING, roundFactsOf(NOTHING, [])), round: null },
  );
  return {
    formatVersion: 1,
    complete: run.ending?.kind === "finished",
    exitCode: exitCodeOf(
      trials.map(({ outcome }) => outcome),
      run.ending,
    ),
    ending: run.ending,
    startedAt: new Date(run.startedAtMs).toISOString(),
    durationMs: run.endedAtMs === null ? null : run.endedAtMs - run.startedAtMs,
    cluster: run.cluster,
    rounds,
    trials,
  };
}
