import { ofType } from "../digest/digest.js";
import { unknownIf, type Answer, type CheckedFacts } from "./checker.js";

export const workloadReady = ({ digest }: Pick<CheckedFacts, "digest">): Answer =>
  unknownIf(...ofType(digest.harness, "not-ready").map(({ detail }) => `The workload never got ready. ${detail}`));
