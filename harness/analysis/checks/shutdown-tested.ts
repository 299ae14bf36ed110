import { isCopy, untestedIn, type Untested } from "../facts/untested.js";
import { unknownIf, type Checker } from "./checker.js";

const reasonFor = ({ what, phrase, remedy }: Untested): string =>
  `No request was lost, but the trial did not test ${phrase}. ${remedy}. --allow-untested ${what} lets it pass without that.`;

export const shutdownTested: Checker = (facts, earlier) => {
  // A trial that failed or broke off has a better reason than what it left untested.
  if (!isCopy(facts.trial) || earlier.some(({ answer }) => answer !== "pass")) return undefined;
  const unwaived = untestedIn(facts).filter(({ what }) => !facts.trial.allowUntested?.includes(what));
  return unknownIf(...unwaived.map(reasonFor));
};
