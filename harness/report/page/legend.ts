import type { Selection } from "d3-selection";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { figure } from "../../text/quantities.js";
import { causesIn } from "./caption.js";
import { outlineOf, placeAt } from "./labels.js";
import { addPath, hatchIn, type Svg } from "./plot.js";

type List = Selection<HTMLUListElement, unknown, null, undefined>;

const HOW_TO_READ =
  "A request is drawn at the time it was answered or lost, and higher the longer it took. " +
  "A failure's line shows how long the request was open.";

export function drawLegend(list: List, timeline: Timeline): void {
  list.selectChildren().remove();
  function item(label: string): Svg {
    const entry = list.append("li");
    const icon = entry.append("svg").attr("width", 18).attr("height", 16).attr("aria-hidden", true);
    entry.append("span").text(label);
    return icon;
  }

  for (const [cause, count] of causesIn(timeline)) {
    const icon = item(`${cause} ×${figure(count)}`);
    addPath(icon, `mark ${cause}`, outlineOf(cause)).attr("transform", placeAt(cause, 9, 8));
  }
  item("answered").append("circle").attr("class", "answers").attr("cx", 9).attr("cy", 8).attr("r", 2);
  addPath(item("gets new connections"), "routed", "M0 8H18");
  if (timeline.pods.some(({ exit }) => exit)) addPath(item("a pod exits"), "exit-line", "M9 0V16");
  if (timeline.pods.some(({ race }) => race)) {
    const icon = item("gets new connections while not listening");
    icon.append("rect").attr("class", "race").attr("width", 18).attr("height", 16).attr("fill", hatchIn(icon));
  }
  const hasInferred = timeline.failures.some(({ basis }) => basis === "inferred");
  const hollow = hasInferred ? " A hollow mark has an inferred cause." : "";
  list.append("li").attr("class", "how").text(`${HOW_TO_READ}${hollow}`);
}
