import { NotChecked, type ClaimAnswer, type Claim } from "../claims/claim.js";
import type { ClaimResult, Outcome } from "../model/result.js";
import type { Recorded } from "../record/entries.js";
import { LOWER_THE_LOAD } from "./checks/excuses/overload.js";
import { k6 } from "./checks/k6.js";
import { recordFiles } from "./checks/record-files.js";
import { uninterrupted } from "./checks/uninterrupted.js";
import { workloadReady } from "./checks/workload-ready.js";
import { seenIn } from "./claim-evidence.js";
import { digestOf, RUN_AGAIN } from "./digest/digest.js";
import { overloadAround, overloadSpansOf } from "./facts/overload-spans.js";
import type { RoundFacts } from "./facts/round.js";

/** Judges one claim from its own record and its round's. */
export function judgeClaim(
  claim: Claim,
  recorded: Recorded,
  round: Recorded,
  facts: RoundFacts,
): Omit<ClaimResult, "round"> {
  const { id, statement, expected } = claim;
  const done = recorded.harness.find((entry) => entry.type === "phase" && entry.phase === "done");
  const doubts = done
    ? doubtsAbout(recorded, facts, done.atMs)
    : [facts.gaps[0]?.detail ?? "The run ended before this claim did."];
  const answer =
    doubts.length > 0 ? { holds: null, evidence: doubts.join(" ") } : answerOf(claim, recorded, round, facts);
  // `any` accepts an experiment that could not be carried out, but never a record that cannot be trusted.
  const prevention = recorded.harness.find((entry) => entry.type === "prevented");
  const isSound = doubts.every((doubt) => doubt === prevention?.detail);
  return { id, statement, ...answer, expected, outcome: isSound ? outcomeOf(expected, answer.holds) : "inconclusive" };
}

function doubtsAbout(recorded: Recorded, facts: RoundFacts, doneAtMs: number): string[] {
  const digest = digestOf(recorded);
  const own = [workloadReady, uninterrupted, k6, recordFiles].flatMap((checker) => checker({ digest }).reasons);
  const doubts = [...own, ...facts.gaps.map(({ detail }) => detail), ...facts.holes];
  const offsetMs = facts.clockOffsetsMs.get(1);
  if (offsetMs === undefined || !facts.wasWatched(1)) {
    return facts.gaps.length > 0 ? doubts : [...doubts, `The round's own record has a gap. ${RUN_AGAIN}`];
  }
  // Claims compare times, which a stalled machine stretches.
  const firstAction = recorded.harness.find(({ type }) => type === "mark");
  const [fromMs, toMs] = [(firstAction?.atMs ?? 0) + offsetMs, doneAtMs + offsetMs];
  const overload = overloadAround(overloadSpansOf(facts.overloads), { fromMs, toMs });
  return overload ? [...doubts, `The machine was overloaded: ${overload.evidence}. ${LOWER_THE_LOAD}`] : doubts;
}

function answerOf(claim: Claim, recorded: Recorded, round: Recorded, facts: RoundFacts): ClaimAnswer {
  try {
    return claim.check(seenIn(recorded, round, facts.clockOffsetsMs.get(1) ?? 0));
  } catch (error) {
    if (error instanceof NotChecked) return { holds: null, evidence: error.message };
    throw error;
  }
}

function outcomeOf(expected: Claim["expected"], holds: boolean | null): Outcome {
  if (expected === "any" || expected === holds) return "expected";
  return holds === null ? "inconclusive" : "unexpected";
}
