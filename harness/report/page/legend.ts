import type { Selection } from "d3-selection";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { figure } from "../../text/quantities.js";
import { causesIn } from "./caption.js";
import { hatchIn } from "./plot.js";
import { pathOf, placeAt } from "./words.js";

type List = Selection<HTMLUListElement, unknown, null, undefined>;

export function drawLegend(list: List, timeline: Timeline): void {
  list.selectChildren().remove();
  function item(label: string): Selection<SVGSVGElement, unknown, null, undefined> {
    const entry = list.append("li");
    const icon = entry.append("svg").attr("width", 18).attr("height", 16).attr("aria-hidden", true);
    entry.append("span").text(label);
    return icon;
  }

  for (const [cause, count] of causesIn(timeline)) {
    item(`${cause} ×${figure(count)}`)
      .append("path")
      .attr("class", `mark ${cause}`)
      .attr("d", pathOf(cause))
      .attr("transform", placeAt(cause, 9, 8));
  }
  item("answered").append("circle").attr("class", "answers").attr("cx", 9).attr("cy", 8).attr("r", 2);
  item("gets new connections").append("path").attr("class", "routed").attr("d", "M0 8H18");
  if (timeline.pods.some(({ exit }) => exit))
    item("a pod exits").append("path").attr("class", "exit-line").attr("d", "M9 0V16");
  if (timeline.pods.some(({ race }) => race)) {
    const icon = item("gets them with nothing listening");
    icon.append("rect").attr("class", "race").attr("width", 18).attr("height", 16).attr("fill", hatchIn(icon));
  }
  const hollow = timeline.failures.some(({ basis }) => basis === "inferred")
    ? " A hollow one's cause is inferred."
    : "";
  list
    .append("li")
    .attr("class", "how")
    .text(
      `A request stands where it was answered or lost, and higher the longer it took. A failure's line is the time that it was open.${hollow}`,
    );
}
