import type { FailureGroup } from "../../../model/incident.js";
import { figure, tallied } from "../../../text/quantities.js";
import { alternatives } from "../../../text/wording.js";

const MOST_STATUSES = 5;

export const HEADINGS = { stopOrStart: "From a pod's stop or start", other: "Not from a pod's stop or start" };

export const OCCASIONS: Record<FailureGroup["belongsTo"], string> = {
  stop: "at a pod's stop",
  start: "at a pod's start",
  "stop-or-start": "at a pod's stop or start",
  neither: "not from a pod's stop or start",
};

export const isAtStopOrStart = ({ belongsTo }: FailureGroup): boolean => belongsTo !== "neither";

/** Such as `killed`, or `cut-in-flight or killed`. */
export const causeOf = ({ cause, candidates }: FailureGroup): string =>
  candidates.length > 0 ? alternatives(candidates) : cause;

/** What follows `causeOf`, to say how sure it is. */
export function certaintyOf({ cause, candidates }: FailureGroup): string {
  if (candidates.length > 1) return ": the evidence cannot tell these apart";
  if (candidates.length === 1) return ": possible, but the evidence does not show it";
  return cause === "unexplained" ? "" : " (inferred)";
}

/** Such as `31 failed (502 ×30, 504 ×1), 4 rescued by a retry`. */
export function countsOf({ failed, rescued, statuses }: FailureGroup): string {
  const counts = Object.entries(statuses).sort(([, a], [, b]) => b - a);
  const others = counts.slice(MOST_STATUSES).reduce((sum, [, count]) => sum + count, 0);
  const shown = counts.slice(0, MOST_STATUSES);
  if (others > 0) shown.push(["others", others]);
  const failures = `${failed > 0 ? figure(failed) : "none"} failed${shown.length > 0 ? ` (${tallied(shown)})` : ""}`;
  return rescued > 0 ? `${failures}, ${figure(rescued)} rescued by a retry` : failures;
}

/** Such as `9 failed, 2 rescued`. */
export function lossesInWords(losses: readonly { failed: number; rescued: number }[]): string {
  const counts = (["failed", "rescued"] as const).flatMap((kind) => {
    const count = losses.reduce((sum, loss) => sum + loss[kind], 0);
    return count > 0 ? `${figure(count)} ${kind}` : [];
  });
  return counts.join(", ") || "none failed";
}
