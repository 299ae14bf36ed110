import { CLAIMS } from "../../scenarios/claims/table.js";
import type { ClaimResult, RoundResult, RunResult, TrialResult } from "../model/result.js";
import type { Trial } from "../model/trial.js";
import { nothingRecorded } from "../record/entries.js";
import { readRecorded } from "../record/reader.js";
import { readRun } from "../record/run-reader.js";
import { cleanerFor, type Sharing } from "../secrets/redact.js";
import { claimAfter, suspicionOf, trialAfter } from "./attempts.js";
import { judgeClaim } from "./claim.js";
import { commandFor } from "./command.js";
import { digestOf, readDigest, type Digest } from "./digest/digest.js";
import { roundFactsOf, type RoundFacts } from "./facts/round.js";
import { durationOf } from "./measures/duration.js";
import { exitCodeOf } from "./outcome.js";
import { withPatches, type Fixables } from "./patch/patches.js";
import { budgetFor, timelinesOf, type Timeline } from "./timeline/timeline.js";
import { judgeTrial } from "./trial.js";

const NOTHING = nothingRecorded();
const NO_ROUND = roundFactsOf(digestOf(NOTHING), []);

/** All that the reports are made from. */
export interface JudgedRun {
  result: RunResult;
  /** By the trial's id. */
  timelines: Map<string, Timeline[]>;
  fixables: Fixables;
}

/** A claim that only another version knows must be listed, or the run would count as a success. */
function unknownClaim(id: string): ClaimResult {
  const evidence = "This version of drainlab has no such claim.";
  return { id, statement: id, round: null, holds: null, evidence, expected: "any", outcome: "inconclusive" };
}

/** Judges a stored run. It needs nothing but the record, and holds one trial of that at a time. */
export async function judgeRun(recordFolder: string, sharing?: Sharing): Promise<JudgedRun> {
  // Earlier versions recorded pods' logs and recognised fewer credentials, so the record is cleaned again.
  const clean = cleanerFor([], sharing);
  const run = clean(await readRun(recordFolder));
  const read = (folder: string): Promise<Digest> => readDigest(recordFolder, folder);
  const rounds: RoundResult[] = [];
  const judged = new Map<string, TrialResult>();
  const checked = new Map<string, ClaimResult>();
  const ownClaims = CLAIMS.filter(({ id }) => run.claims?.includes(id));
  const timelines: JudgedRun["timelines"] = new Map();
  const fixables: Fixables = new Map();
  const budget = budgetFor(run.trials);

  function judge(trial: Trial, digest: Digest, facts: RoundFacts, round: number | null): TrialResult {
    const { result, examined, fixables: own } = judgeTrial(trial, digest, facts);
    const suspicion = result.verdict === "inconclusive" ? suspicionOf(examined) : undefined;
    const counted = trialAfter(judged.get(trial.id), {
      ...result,
      ...(suspicion && { suspicion }),
      ...durationOf(digest),
      round,
      command: commandFor(trial, run.command),
    });
    if (counted.round === round) timelines.set(trial.id, timelinesOf(examined, budget));
    if (counted.round === round) fixables.set(trial.id, own);
    return counted;
  }

  for (const plan of run.rounds) {
    const { round, folder, controls, trials, claims = [], requestsPerSecond } = plan;
    const facts = roundFactsOf(await read(folder), await Promise.all(controls.map(read)), run.cluster, plan);
    const { worstProbeDelayMs, worstControlDelayMs } = facts;
    const counts = { trials: trials.length, claims: claims.length };
    rounds.push({ round, ...counts, requestsPerSecond, worstProbeDelayMs, worstControlDelayMs });
    for (const trial of run.trials) {
      const place = trials.find(({ id }) => id === trial.id);
      if (!place) continue;
      const attempt = { ...trial, repeat: place.repeat ?? trial.repeat };
      judged.set(trial.id, judge(attempt, await read(place.folder), facts, round));
    }
    const shared = claims.length > 0 ? await readRecorded(recordFolder, folder) : NOTHING;
    for (const claim of ownClaims) {
      const place = claims.find(({ id }) => id === claim.id);
      if (!place) continue;
      const own = await readRecorded(recordFolder, place.folder);
      const attempt = { ...judgeClaim(claim, own, shared, facts), ...durationOf(own), round };
      checked.set(claim.id, claimAfter(checked.get(claim.id), attempt));
    }
  }

  const trials = run.trials.map((trial) => judged.get(trial.id) ?? judge(trial, digestOf(NOTHING), NO_ROUND, null));
  const claims = [
    ...ownClaims.map(
      (claim) => checked.get(claim.id) ?? { ...judgeClaim(claim, NOTHING, NOTHING, NO_ROUND), round: null },
    ),
    ...(run.claims ?? []).filter((id) => !ownClaims.some((claim) => claim.id === id)).map(unknownClaim),
  ];
  const complete = run.ending?.kind === "finished";
  const outcomes = [...trials, ...claims].map(({ outcome }) => outcome);
  const result: RunResult = {
    formatVersion: 1,
    complete,
    // Only `tune` has an answer, which is its conclusion from all of the trials.
    exitCode: complete && run.answer ? run.answer.exitCode : exitCodeOf(outcomes, run.ending),
    ending: run.ending,
    ...(run.answer && { answer: run.answer }),
    startedAt: new Date(run.startedAtMs).toISOString(),
    durationMs: run.endedAtMs === null ? null : run.endedAtMs - run.startedAtMs,
    ...(run.stages && { stages: run.stages }),
    cluster: run.cluster,
    rounds,
    trials,
    ...(run.leftOut && { leftOut: run.leftOut }),
    ...(run.unchanged && { unchanged: run.unchanged }),
    claims,
  };
  // A patch is made from the cleaned record. Cleaning its text again could put a mark in place of a label.
  return { result: withPatches(clean(result), run, fixables), timelines, fixables };
}
