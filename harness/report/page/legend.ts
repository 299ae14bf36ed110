import { figure } from "../../text/quantities.js";
import { outlineOf, PHASES, placeAt } from "./labels.js";
import { addKey, addPath, type List, type Svg } from "./plot.js";
import { causesIn, type View } from "./view.js";

const HOW_TO_READ =
  "A request is drawn at the time it was answered or lost, and higher the longer it took. " +
  "A failure's line shows how long the request was open. Click or tap a failure or a pod for its details.";

/** Lists only what `drawn` holds. */
export function drawLegend(list: List, view: View, drawn: Svg): void {
  list.selectChildren().remove();
  const isDrawn = (kind: string): boolean => !drawn.select(`.${kind.replace(" ", ".")}`).empty();
  function addSwatch(kind: string, label: string): void {
    if (!isDrawn(kind)) return;
    addKey(list, label).append("g").attr("class", kind).append("rect").attr("width", 18).attr("height", 16);
  }

  for (const [cause, count] of causesIn(view)) {
    const icon = addKey(list, `${cause} ×${figure(count)}`);
    addPath(icon, `mark ${cause}`, outlineOf(cause)).attr("transform", placeAt(cause, 9, 8));
  }
  addKey(list, "answered").append("circle").attr("class", "answers").attr("cx", 9).attr("cy", 8).attr("r", 2);
  for (const [kind, [label]] of Object.entries(PHASES)) addSwatch(`phase ${kind}`, label);
  if (isDrawn("routed")) addPath(addKey(list, "gets new connections"), "routed", "M0 8H18");
  if (isDrawn("band")) {
    const icon = addKey(list, "gets them while not listening");
    icon.append("rect").attr("class", "band").attr("width", 18).attr("height", 16);
    addPath(icon, "routed late", "M0 8H18");
  }
  if (isDrawn("exit-line")) addPath(addKey(list, "a pod exits"), "exit-line", "M9 0V16");

  const notes = [
    HOW_TO_READ,
    view.failures.some(({ basis }) => basis === "inferred") && "A hollow mark has an inferred cause.",
    view.failures.some(({ count }) => count > 1) && "Some marks stand for several requests, at the time of the first.",
  ];
  list.append("li").attr("class", "how").text(notes.filter(Boolean).join(" "));
}
