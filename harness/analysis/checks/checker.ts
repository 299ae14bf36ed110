import type { Check, Finding } from "../../model/result.js";
import { counted } from "../../text/quantities.js";
import type { Examined } from "../causes/excuses.js";
import type { Repeat } from "../facts/repeats.js";
import type { Termination } from "../facts/termination.js";

export type Answer = Omit<Check, "id">;
export type CheckedFacts = Examined & { findings: Finding[] };
/** A checker of repeats gives one of these for each repeat. */
export type GivenAnswer = Check & { repeat?: number };

/** Returns undefined if it does not apply to the trial. `earlier` are the answers of the rows above its own. */
export type Checker = (facts: CheckedFacts, earlier: GivenAnswer[]) => Answer | undefined;
export type RepeatChecker = (repeat: Repeat, facts: CheckedFacts) => Answer;

/** Answers `unknown` if any reason is given, and `pass` if not. A reason says what is missing and what to change. */
export function unknownIf(...candidates: (string | false)[]): Answer {
  const reasons = candidates.filter((reason) => reason !== false);
  return { answer: reasons.length > 0 ? "unknown" : "pass", reasons };
}

export function failIf(...candidates: (string | false)[]): Answer {
  const { reasons } = unknownIf(...candidates);
  return { answer: reasons.length > 0 ? "fail" : "pass", reasons };
}

/** A reason that begins by naming these pods, or false if there are none. */
export const aboutPods = (pods: Termination[], what: string): string | false =>
  pods.length > 0 && `${counted(pods.length, "pod")} (${pods.map(({ name }) => name).join(", ")}) ${what}`;
