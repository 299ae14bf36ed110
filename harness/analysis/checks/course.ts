import { stepsOf, type Step } from "../../model/disruptions.js";
import type { Trial } from "../../model/trial.js";
import type { NodeAction } from "../../record/entries.js";
import { counted } from "../../text/quantities.js";
import { hasPhase, type Digest } from "../digest/digest.js";
import type { Repeat } from "../facts/repeats.js";
import type { RoundFacts } from "../facts/round.js";
import { doubtsAboutPods, doubtsAboutRepeat, RUN_AGAIN } from "./doubts.js";
import { doubtsAboutHooks } from "./hook-evidence.js";

const NODE_ACTIONS: Partial<Record<Step, NodeAction[]>> = {
  drain: ["cordon"],
  poweroff: ["poweroff", "off"],
  "power-cut": ["power-cut", "off"],
};

/** A step after a drain stops no pod, so the pods cannot show that it took place. */
function doubtsAboutSteps({ disruption }: Trial, { repeat, steps, settlement }: Repeat, round: RoundFacts): string[] {
  if (settlement?.outcome !== "settled") return [];
  const tookPlace = (step: Step): boolean =>
    steps.includes(step) &&
    (NODE_ACTIONS[step] ?? []).every((action) => round.nodeActedAtMs(repeat, action) !== undefined);
  return stepsOf(disruption)
    .filter((step) => !tookPlace(step))
    .map((step) => `The record has a gap: nothing shows that the ${step} of repeat ${repeat} took place. ${RUN_AGAIN}`);
}

export const isDone = (digest: Digest): boolean => hasPhase(digest, "done");

/** Why a trial cannot be said to have run from its start to its end, and been seen to. */
export function doubtsAboutCourse(trial: Trial, digest: Digest, round: RoundFacts, repeats: Repeat[]): string[] {
  // An unfinished trial's last repeat lacks all sorts of things, for one reason.
  const doubts = repeats
    .filter(({ isWhole }) => isDone(digest) || isWhole)
    .flatMap((facts) => [
      ...doubtsAboutSteps(trial, facts, round),
      ...doubtsAboutRepeat(facts),
      ...doubtsAboutPods(facts.terminations),
      ...doubtsAboutHooks(trial, digest, round, facts.terminations),
    ]);
  const because = (otherwise: string): string[] => [
    ...doubts,
    ...(round.gaps.length > 0 ? round.gaps.map(({ detail }) => detail) : [`${otherwise} ${RUN_AGAIN}`]),
  ];

  if (!isDone(digest)) return because("The run ended before this trial did.");
  if (!repeats.every(({ repeat }) => round.wasWatched(repeat))) {
    return because("The control's record has a gap, so nothing shows that the machine kept up.");
  }
  if (!repeats.every(({ repeat }) => round.clockOffsetsMs.has(repeat))) {
    return because("The record has a gap: the cluster's clock is missing, so pods and requests cannot be lined up.");
  }

  // What befell the round in a later repeat is nothing to this trial.
  const lastRepeat = repeats.at(-1)?.repeat ?? -1;
  doubts.push(...round.gaps.filter(({ repeat }) => repeat <= lastRepeat).map(({ detail }) => detail));
  if (repeats.length > 0) doubts.push(...round.holes);
  const settled = repeats.filter(({ settlement }) => settlement?.outcome === "settled").length;
  const isExplained =
    doubts.length > 0 || digest.harness.some(({ type }) => type === "not-ready" || type === "prevented");
  if (settled >= trial.repeat || isExplained) return doubts;
  return [`Only ${settled} of ${counted(trial.repeat, "repeat")} ran to the end. ${RUN_AGAIN}`];
}
