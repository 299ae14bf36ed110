import { lossesOf } from "../../model/losses.js";
import { PROTOCOLS } from "../../model/protocols.js";
import type { Proof, TrialResult } from "../../model/result.js";
import { counted, duration, figure } from "../../text/quantities.js";
import { nounOf } from "./protocol-notes.js";

/** The fewest clean repeats that rule out, with 95% confidence, a fault that strikes one time in `oneIn`. */
const FURTHER_PROOFS = [
  { repeats: 5, oneIn: 2 },
  { repeats: 29, oneIn: 10 },
  { repeats: 299, oneIn: 100 },
];

/** What a pass covers, tested and proves. */
export function proofNotes(trial: TrialResult): string[] {
  const [covers, ...limits] = proofLimits(trial);
  return covers === undefined ? [] : [covers, ...testedNotes(trial), ...limits];
}

/** The notes without which a reader would trust a pass too far. */
export function proofLimits(trial: TrialResult): string[] {
  const { proof } = trial;
  if (!proof) return [];
  const untested = proof.untested.length > 0 ? [`Not tested: ${proof.untested.join("; ")}.`] : [];
  const { covers = [PROTOCOLS.http1.label] } = proof;
  if (covers.length === 0)
    return ["Covers: only that the pods stop on their signal, within the grace period.", ...untested];
  const { lost } = lossesOf(trial.streams);
  return [
    `Covers: ${covers.join(" and ")}.`,
    ...(lost > 0
      ? [`Allowed: the loss of ${counted(lost, "request")} is within --max-errors.`]
      : confidenceNotes(trial, proof)),
    ...untested,
  ];
}

function testedNotes(trial: TrialResult): string[] {
  if (!trial.proof || trial.proof.covers?.length === 0) return [];
  const { inFlightAtSignal, heldAtSignal = 0, longestRequestMs } = trial.proof;
  const held = heldAtSignal > 0 ? `, ${figure(heldAtSignal)} of them held open by drainlab` : "";
  const longest =
    inFlightAtSignal > heldAtSignal && longestRequestMs > 0
      ? `, the longest ${held && "other "}taking ${duration(longestRequestMs)}`
      : "";
  return [`Tested: ${counted(inFlightAtSignal, nounOf(trial))} in flight at the signal${held}${longest}.`];
}

function confidenceNotes({ repeats, disruption }: TrialResult, { lossChanceBelow }: Proof): string[] {
  const clean = `Proves: ${counted(repeats, "repeat")} lost nothing.`;
  if (lossChanceBelow >= 1) return [clean];
  const proves = `${clean} A fault that strikes ${oddsOf(lossChanceBelow)} would have shown (95% sure). A rarer one can hide.`;
  if (disruption === "command") return [proves, "To prove more: watch more deploys, or run verify with --repeat."];
  const further = FURTHER_PROOFS.filter((it) => it.repeats > repeats).map((it, index) =>
    index === 0
      ? `--repeat ${it.repeats} finds a fault that strikes 1 time in ${it.oneIn}`
      : `${it.repeats} finds 1 in ${it.oneIn}`,
  );
  return [proves, ...(further.length > 0 ? [`To prove more: ${further.join(", ")}.`] : [])];
}

/** Such as `4 times in 5`. It is never below `chance`, so that the claim is never stronger than the evidence. */
function oddsOf(chance: number): string {
  if (chance <= 0.5) return `1 time in ${figure(Math.floor(1 / chance))}`;
  const times = Math.ceil(chance / (1 - chance));
  return `${figure(times)} times in ${figure(times + 1)}`;
}
