import { unknownIf, type Answer, type CheckedFacts } from "./checker.js";

export const recordFiles = ({ digest }: Pick<CheckedFacts, "digest">): Answer => unknownIf(...digest.holes);
