import type { Span } from "../../analysis/facts/overload.js";
import type { PodLane } from "../../analysis/timeline/lanes.js";
import type { FailureMark } from "../../analysis/timeline/marks.js";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import type { Cause } from "../../model/result.js";
import { includes, joined, overlaps } from "../../analysis/facts/spans.js";

const AROUND_STOP_MS = 1000;

/** What is shown of a repeat: all of it, or the time in which one pod stopped. Every count is of what it holds. */
export interface View {
  timeline: Timeline;
  zoomedTo?: PodLane;
  span: Span;
  pods: PodLane[];
  failures: FailureMark[];
}

/** A request that got no connection was lost when it was sent, however long it then waited. */
export const lostAtMs = ({ startMs, tookMs, symptom }: FailureMark): number =>
  symptom === "unreachable" ? startMs : startMs + tookMs;

export const countOf = (failures: FailureMark[]): number => failures.reduce((sum, { count }) => sum + count, 0);

export const stoppedIn = ({ pods }: { pods: PodLane[] }): PodLane[] => pods.filter(({ stopMs }) => stopMs !== null);

export function viewOf(timeline: Timeline, zoomedTo?: PodLane): View {
  const { pods, failures } = timeline;
  if (!zoomedTo) return { timeline, span: timeline, pods, failures };
  const { stopMs, exit, race } = zoomedTo;
  const toMs = Math.max(exit?.atMs ?? timeline.toMs, race?.toMs ?? -Infinity) + AROUND_STOP_MS;
  const span = { fromMs: (stopMs ?? timeline.fromMs) - AROUND_STOP_MS, toMs };
  const others = pods.filter((pod) => pod !== zoomedTo && pod.phases.some((phase) => overlaps(phase, span)));
  const inSpan = failures.filter((mark) => includes(span, lostAtMs(mark)));
  return { timeline, zoomedTo, span, pods: [zoomedTo, ...others], failures: inSpan };
}

/** When some pod got new connections while it did not listen. */
export const racesIn = ({ pods, span }: View): Span[] =>
  joined(pods.flatMap(({ race }) => (race && overlaps(race, span) ? race : [])));

/** The commonest comes first. */
export function causesIn({ failures }: View): [Cause, number][] {
  const counts = new Map<Cause, number>();
  for (const { cause, count } of failures) counts.set(cause, (counts.get(cause) ?? 0) + count);
  return [...counts].sort(([, a], [, b]) => b - a);
}
