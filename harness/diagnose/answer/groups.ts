import { groupBy } from "../../basics/tally.js";
import type { FailureGroup } from "../../model/incident.js";
import type { Cause } from "../../model/result.js";
import type { Judged } from "../causes/judge.js";
import type { Reason } from "../causes/reasons.js";
import type { Service } from "../service.js";
import { fixOf } from "./fixes.js";
import type { Measures } from "./measures.js";

export interface Counts {
  failed: number;
  rescued: number;
}

export function countsOf(judged: readonly Judged[]): Counts {
  const counts = { failed: 0, rescued: 0, evidence: 0 };
  for (const { fault } of judged) counts[fault.countsAs] += fault.count;
  return { failed: counts.failed, rescued: counts.rescued };
}

export const worstFirst = (a: Counts, b: Counts): number => b.failed - a.failed || b.rescued - a.rescued;

export const causeOf = ({ causes }: Reason): Cause => (causes.length === 1 && causes[0]) || "unexplained";

/** The count of the failed requests by some key, with the largest first. */
export function failedBy<Key extends string | number>(
  judged: readonly Judged[],
  keyOf: (it: Judged) => Key,
): Record<Key, number> {
  const counts = [...groupBy(judged, keyOf)].map(([key, own]) => [key, countsOf(own).failed] as const);
  return Object.fromEntries(counts.filter(([, count]) => count > 0).sort((a, b) => b[1] - a[1])) as Record<Key, number>;
}

export interface Group {
  reason: Reason;
  /** Those of the service that lost the most in this way. */
  measures: Measures;
  shown: FailureGroup;
}

export function groupsOf(counted: Judged[], measuresOf: (service: Service) => Measures): Group[] {
  const groups = [...groupBy(counted, ({ reason }) => reason)].map(([reason, own]): Group => {
    const services = [...groupBy(own, ({ service }) => service)].map(([service, its]) => ({
      service,
      ...countsOf(its),
    }));
    const measures = measuresOf((services.sort(worstFirst)[0] as { service: Service }).service);
    const shown: FailureGroup = {
      cause: causeOf(reason),
      basis: "inferred",
      candidates: reason.causes.length > 1 ? reason.causes : [],
      belongsTo: reason.belongsTo,
      ...countsOf(own),
      statuses: failedBy(own, ({ fault }) => fault.status),
      why: reason.why,
      fix: fixOf(reason, measures),
    };
    return { reason, measures, shown };
  });
  return groups.sort((a, b) => worstFirst(a.shown, b.shown) || a.reason.why.localeCompare(b.reason.why, "en"));
}
