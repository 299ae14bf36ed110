import { counted, duration, figure } from "../../text/quantities.js";
import { CAUSE_MEANINGS } from "../content/cause-notes.js";
import { shortName } from "./labels.js";
import { overlaps } from "../../analysis/facts/spans.js";
import { causesIn, stoppedIn, type View } from "./view.js";

/** Sums up what is shown in a sentence or two. */
export function captionOf(view: View): string {
  const { timeline, zoomedTo, pods, span } = view;
  const causes = causesIn(view);
  const during = `while ${zoomedTo ? shortName(zoomedTo.name) : counted(stoppedIn(view).length, "pod")} stopped`;
  if (causes.length === 0) return `In repeat ${timeline.repeat}, no request failed ${during}.`;

  const raceMs = Math.max(0, ...pods.map(({ race }) => (race && overlaps(race, span) ? race.toMs - race.fromMs : 0)));
  const hasRace =
    raceMs > 0 && causes.some(([cause]) => cause === "routed-after-close" || cause === "node-unreachable");
  const failed = causes.slice(0, 3).map(([cause, count], index) => {
    const meaning =
      count === 1 ? CAUSE_MEANINGS[cause] : CAUSE_MEANINGS[cause].replace(/^was/, "were").replace(/^fits/, "fit");
    return `${index === 0 ? counted(count, "request") : figure(count)} ${meaning}`;
  });
  const race = `In a red band a pod no longer listened, and new connections still came, for up to ${duration(raceMs)}.`;
  return `In repeat ${timeline.repeat}, ${zoomedTo ? `${during}, ` : ""}${failed.join("; ")}.${hasRace ? ` ${race}` : ""}`;
}
