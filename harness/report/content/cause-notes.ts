import type { Basis, Cause, TrialResult } from "../../model/result.js";
import { figure } from "../../text/quantities.js";

/** Each completes "The request …". */
export const CAUSE_MEANINGS: Record<Cause, string> = {
  "routed-after-close": "was sent to a pod that had stopped listening",
  "cut-in-flight": "was in progress when the process exited or closed the connection",
  killed: "was in progress when SIGKILL came",
  "idle-close-race": "was written to a kept-alive connection as the server closed it",
  "error-while-stopping": "got an error status from an app that had begun to shut down",
  "no-ready-endpoint": "found no pod behind the Service",
  "not-listening-yet": "reached a new pod that was Ready before it listened",
  "not-registered-yet": "found the old pods gone and the new ones not yet in use",
  "node-unreachable": "was routed to a node that was off",
  "gateway-restarted": "failed while the gateway's own pods were replaced",
  "not-resumed": "was resumed, and skipped events",
  overloaded: "failed while drainlab or the machine was too busy",
  "app-error": "got an error status from an app that was not stopping",
  unexplained: "fits none of the causes",
};

export type CauseCount = { cause: Cause; count: number } & Record<Basis, number>;

/** The commonest comes first. */
export function causeCounts({ causes, failures }: TrialResult): CauseCount[] {
  const counts = Object.entries(causes).map(([cause, count]) => {
    const inferred = failures.find((group) => group.cause === cause && group.basis === "inferred")?.count ?? 0;
    return { cause: cause as Cause, count, inferred, observed: count - inferred };
  });
  return counts.sort((a, b) => b.count - a.count);
}

/** Such as `killed ×26, routed-after-close ×2 (1 inferred)`. */
export function describeCauses(trial: TrialResult): string {
  return causeCounts(trial)
    .map(({ cause, count, inferred }) => {
      const isGuessed = inferred > 0 && cause !== "unexplained" && cause !== "overloaded";
      return `${cause} ×${figure(count)}${isGuessed ? ` (${inferred < count ? `${figure(inferred)} ` : ""}inferred)` : ""}`;
    })
    .join(", ");
}
