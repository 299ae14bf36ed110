import type { Timeline } from "../../analysis/timeline/timeline.js";
import type { Cause } from "../../model/result.js";
import { counted, duration, figure } from "../../text/quantities.js";
import { CAUSE_MEANINGS } from "../content/cause-notes.js";

/** The commonest comes first. */
export function causesIn({ failures }: Timeline): [Cause, number][] {
  const counts = new Map<Cause, number>();
  for (const { cause, count } of failures) counts.set(cause, (counts.get(cause) ?? 0) + count);
  return [...counts].sort(([, a], [, b]) => b - a);
}

/** Sums up one repeat in a sentence or two. */
export function captionOf(timeline: Timeline): string {
  const causes = causesIn(timeline);
  const stopped = timeline.pods.filter(({ stopMs }) => stopMs !== null);
  if (causes.length === 0)
    return `In repeat ${timeline.repeat}, no request failed while ${counted(stopped.length, "pod")} stopped.`;

  const raceMs = Math.max(0, ...stopped.map(({ race }) => (race ? race.toMs - race.fromMs : 0)));
  const hasRace =
    raceMs > 0 && causes.some(([cause]) => cause === "routed-after-close" || cause === "node-unreachable");
  const failed = causes.slice(0, 3).map(([cause, count], index) => {
    const meaning =
      count === 1 ? CAUSE_MEANINGS[cause] : CAUSE_MEANINGS[cause].replace(/^was/, "were").replace(/^fits/, "fit");
    return `${index === 0 ? counted(count, "request") : figure(count)} ${meaning}`;
  });
  const race = `In the hatched band a pod no longer listened, and new connections still came, for up to ${duration(raceMs)}.`;
  return `In repeat ${timeline.repeat}, ${failed.join("; ")}.${hasRace ? ` ${race}` : ""}`;
}
