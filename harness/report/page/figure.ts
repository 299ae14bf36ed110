import { select } from "d3-selection";
import type { Span } from "../../analysis/facts/overload.js";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { counted } from "../../text/quantities.js";
import { captionOf } from "./caption.js";
import { drawChart } from "./chart.js";
import type { ChartData } from "./data.js";
import { shortName } from "./labels.js";
import { drawLegend } from "./legend.js";
import { drawAtEachWidth } from "./mounting.js";
import { createTooltip } from "./tooltip.js";

const MOST_ZOOMS = 6;
const AROUND_STOP_MS = 1000;

const lostIn = ({ failures }: Timeline): number => failures.reduce((sum, { count }) => sum + count, 0);

function viewsOf(timeline: Timeline): { label: string; span: Span }[] {
  const zooms = timeline.pods.flatMap(({ name, stopMs, exit, race }) => {
    if (stopMs === null) return [];
    const toMs = Math.max(exit?.atMs ?? timeline.toMs, race?.toMs ?? stopMs) + AROUND_STOP_MS;
    return { label: `${shortName(name)} stopping`, span: { fromMs: stopMs - AROUND_STOP_MS, toMs } };
  });
  return [{ label: "Whole repeat", span: timeline }, ...zooms.slice(0, MOST_ZOOMS)];
}

/** Turns a figure that holds a trial's data into its timeline, with buttons for the repeat and the zoom. */
export function mountFigure(element: HTMLElement): void {
  const { streams, timelines } = JSON.parse(element.querySelector("script")?.textContent ?? "") as ChartData;
  const figure = select(element);
  const caption = figure.append("figcaption");
  const controls = figure.append("div").attr("class", "controls");
  const groupOf = (label: string): typeof controls =>
    controls.append("div").attr("role", "group").attr("aria-label", label);
  const [repeatButtons, viewButtons] = [groupOf("Repeat"), groupOf("Zoom")];
  const frame = figure.append("div").attr("class", "frame");
  const legend = figure.append("ul").attr("class", "key");
  const tooltip = createTooltip(element);
  let shown = timelines.reduce((worst, timeline) => (lostIn(timeline) > lostIn(worst) ? timeline : worst));
  let view = 0;

  function buttons(group: typeof controls, labels: string[], pressed: number, press: (index: number) => void): void {
    group
      .selectAll("button")
      .data(labels.map((label, index) => ({ label, index })))
      .join("button")
      .attr("type", "button")
      .attr("aria-pressed", ({ index }) => index === pressed)
      .text(({ label }) => label)
      .on("click", (_, { index }) => {
        press(index);
        draw();
      });
  }

  function draw(): void {
    const views = viewsOf(shown);
    const labels = timelines.map((timeline) => `Repeat ${timeline.repeat}: ${counted(lostIn(timeline), "failure")}`);
    buttons(repeatButtons, labels, timelines.indexOf(shown), (index) => {
      shown = timelines[index] ?? shown;
      view = 0;
    });
    const viewLabels = views.map(({ label }) => label);
    buttons(viewButtons, viewLabels, view, (index) => (view = index));
    caption.text(captionOf(shown));
    tooltip.hide();
    frame.selectChildren().remove();
    const span = views[view]?.span ?? shown;
    drawChart(frame, { timeline: shown, streams, span, width: element.clientWidth, tooltip });
    drawLegend(legend, shown);
  }

  drawAtEachWidth(element, draw);
}
