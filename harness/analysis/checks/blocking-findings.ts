import type { FindingId } from "../../model/trial.js";
import { failIf, type Checker } from "./checker.js";

/** These fail a trial even if it lost no request. */
const BLOCKING: FindingId[] = ["sigkill", "hook-failed", "rollout-stalled", "drain-blocked"];

export const blockingFindings: Checker = ({ findings }) =>
  failIf(...findings.map(({ id, message }) => BLOCKING.includes(id) && message));
