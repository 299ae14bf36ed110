import { doubtsAboutRecord, RUN_AGAIN } from "../analysis/doubts.js";
import { LIGHTEN } from "../analysis/load.js";
import type { ClaimResult, Outcome } from "../analysis/result.js";
import type { RoundFacts } from "../analysis/round.js";
import { overloadAround, spellsOf } from "../analysis/spells.js";
import type { Recorded } from "../record/entries.js";
import { NotChecked, type Answer, type Claim } from "./claim.js";
import { seenIn } from "./seen.js";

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
  return { id, statement, ...answer, expected, outcome: done ? outcomeOf(expected, answer.holds) : "inconclusive" };
}

function doubtsAbout(recorded: Recorded, facts: RoundFacts, doneAtMs: number): string[] {
  const doubts = [...doubtsAboutRecord(recorded), ...facts.gaps.map(({ detail }) => detail)];
  if (doubts.length > 0) return doubts;
  const offsetMs = facts.clockOffsetsMs.get(1);
  if (offsetMs === undefined || !facts.wasWatched(1)) return [`The round's own record has a gap. ${RUN_AGAIN}`];
  // Claims compare times, which a stalled machine stretches.
  const firstAction = recorded.harness.find(({ type }) => type === "mark");
  const [fromMs, toMs] = [(firstAction?.atMs ?? 0) + offsetMs, doneAtMs + offsetMs];
  const overload = overloadAround(spellsOf(facts.overloads), { fromMs, toMs });
  return overload ? [`The machine was overloaded: ${overload.evidence}. ${LIGHTEN}`] : [];
}

function answerOf(claim: Claim, recorded: Recorded, round: Recorded, facts: RoundFacts): Answer {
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
