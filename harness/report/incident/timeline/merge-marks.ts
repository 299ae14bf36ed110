import type { Span } from "../../../analysis/facts/overload.js";
import { groupBy } from "../../../basics/tally.js";
import type { Lane, Mark } from "../../page/incident/data.js";

const NARROWEST_MS = 100;

function mergedWithin(marks: Mark[], fromMs: number, widthMs: number): Mark[] {
  const keyOf = ({ group, failed, atMs }: Mark): string =>
    `${group} ${failed > 0} ${Math.floor((atMs - fromMs) / widthMs)}`;
  return [...groupBy(marks, keyOf).values()].map((alike) =>
    alike.reduce((a, b) => ({
      atMs: Math.min(a.atMs, b.atMs),
      sentAtMs: Math.min(a.sentAtMs, b.sentAtMs),
      group: a.group,
      failed: a.failed + b.failed,
      rescued: a.rescued + b.rescued,
    })),
  );
}

/**
 * Merges ever more distant marks of one kind, until `most` are left or each lane has one of each kind.
 * The fullest lane goes first, so that it does not cost the others their detail.
 */
export function withFewerMarks(lanes: Lane[], { fromMs, toMs }: Span, most: number): Lane[] {
  const merging = lanes.map((lane) => ({ lane, marks: lane.marks, widthMs: NARROWEST_MS }));
  while (merging.reduce((sum, { marks }) => sum + marks.length, 0) > most) {
    const [fullest] = merging
      .filter(({ widthMs }) => widthMs <= 2 * (toMs - fromMs))
      .sort((a, b) => b.marks.length - a.marks.length);
    if (!fullest) break;
    fullest.marks = mergedWithin(fullest.marks, fromMs, fullest.widthMs);
    fullest.widthMs *= 2;
  }
  return merging.map(({ lane, marks }) => ({ ...lane, marks }));
}
