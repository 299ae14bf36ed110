import { judgeClaim } from "../claims/judge.js";
import { CLAIMS } from "../claims/table.js";
import { nothingRecorded, type Recorded } from "../record/entries.js";
import { readRecorded, readRun } from "../record/reader.js";
import { exitCodeOf } from "./outcome.js";
import type { ClaimResult, RoundResult, RunResult, TrialResult } from "./result.js";
import { roundFactsOf } from "./round.js";
import { judgeTrial } from "./trial.js";

const NOTHING = nothingRecorded();

/** Left out, a claim that another version recorded would count as a success. */
function unknownClaim(id: string): ClaimResult {
  const evidence = "This version of drainlab has no such claim.";
  return { id, statement: id, round: null, holds: null, evidence, expected: "any", outcome: "inconclusive" };
}

/** Judges a stored run. It needs nothing but the record, and holds one trial of that at a time. */
export async function judgeRun(recordFolder: string): Promise<RunResult> {
  const run = await readRun(recordFolder);
  const read = (folder: string): Promise<Recorded> => readRecorded(recordFolder, folder);
  const rounds: RoundResult[] = [];
  const judged = new Map<string, TrialResult>();
  const checked = new Map<string, ClaimResult>();
  const ownClaims = CLAIMS.filter(({ id }) => run.claims?.includes(id));

  for (const { round, folder, controls, trials, claims = [], requestsPerSecond } of run.rounds) {
    const shared = await read(folder);
    const facts = roundFactsOf(shared, await Promise.all(controls.map(read)));
    const { worstProbeDelayMs, worstControlDelayMs } = facts;
    rounds.push({
      round,
      trials: trials.length,
      claims: claims.length,
      requestsPerSecond,
      worstProbeDelayMs,
      worstControlDelayMs,
    });
    for (const trial of run.trials) {
      const place = trials.find(({ id }) => id === trial.id);
      if (place) judged.set(trial.id, { ...judgeTrial(trial, await read(place.folder), facts), round });
    }
    for (const claim of ownClaims) {
      const place = claims.find(({ id }) => id === claim.id);
      if (place) checked.set(claim.id, { ...judgeClaim(claim, await read(place.folder), shared, facts), round });
    }
  }

  const trials = run.trials.map(
    (trial) => judged.get(trial.id) ?? { ...judgeTrial(trial, NOTHING, roundFactsOf(NOTHING, [])), round: null },
  );
  const claims = [
    ...ownClaims.map(
      (claim) =>
        checked.get(claim.id) ?? { ...judgeClaim(claim, NOTHING, NOTHING, roundFactsOf(NOTHING, [])), round: null },
    ),
    ...(run.claims ?? []).filter((id) => !ownClaims.some((claim) => claim.id === id)).map(unknownClaim),
  ];
  return {
    formatVersion: 1,
    complete: run.ending?.kind === "finished",
    exitCode: exitCodeOf(
      [...trials, ...claims].map(({ outcome }) => outcome),
      run.ending,
    ),
    ending: run.ending,
    startedAt: new Date(run.startedAtMs).toISOString(),
    durationMs: run.endedAtMs === null ? null : run.endedAtMs - run.startedAtMs,
    cluster: run.cluster,
    rounds,
    trials,
    claims,
  };
}
