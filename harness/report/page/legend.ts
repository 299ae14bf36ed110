import type { Timeline } from "../../analysis/timeline/timeline.js";
import { figure } from "../../text/quantities.js";
import { causesIn } from "./caption.js";
import { outlineOf, placeAt } from "./labels.js";
import { addKey, addPath, hatchIn, type List } from "./plot.js";

const HOW_TO_READ =
  "A request is drawn at the time it was answered or lost, and higher the longer it took. " +
  "A failure's line shows how long the request was open.";

export function drawLegend(list: List, timeline: Timeline): void {
  list.selectChildren().remove();

  for (const [cause, count] of causesIn(timeline)) {
    const icon = addKey(list, `${cause} ×${figure(count)}`);
    addPath(icon, `mark ${cause}`, outlineOf(cause)).attr("transform", placeAt(cause, 9, 8));
  }
  addKey(list, "answered").append("circle").attr("class", "answers").attr("cx", 9).attr("cy", 8).attr("r", 2);
  addPath(addKey(list, "gets new connections"), "routed", "M0 8H18");
  if (timeline.pods.some(({ exit }) => exit)) addPath(addKey(list, "a pod exits"), "exit-line", "M9 0V16");
  if (timeline.pods.some(({ race }) => race)) {
    const icon = addKey(list, "gets new connections while not listening");
    icon.append("rect").attr("class", "race").attr("width", 18).attr("height", 16).attr("fill", hatchIn(icon));
  }
  const hasInferred = timeline.failures.some(({ basis }) => basis === "inferred");
  const hollow = hasInferred ? " A hollow mark has an inferred cause." : "";
  list.append("li").attr("class", "how").text(`${HOW_TO_READ}${hollow}`);
}
