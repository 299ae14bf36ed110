import { unknownIf, type Answer, type CheckedFacts } from "./checker.js";

export const uninterrupted = ({ digest }: Pick<CheckedFacts, "digest">): Answer =>
  unknownIf(...digest.harness.map((entry) => (entry.type === "gap" || entry.type === "prevented") && entry.detail));
