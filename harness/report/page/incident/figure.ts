import { select } from "d3-selection";
import type { Span } from "../../../analysis/facts/overload.js";
import { drawAtEachWidth } from "../mounting.js";
import { includes, overlaps } from "../../../analysis/facts/spans.js";
import { createTooltip } from "../tooltip.js";
import { drawChart } from "./chart.js";
import type { EpisodeChart, Lane } from "./data.js";
import { drawLegend } from "./legend.js";

/** A zoom keeps the lanes in which something happens. */
function lanesIn(span: Span, lanes: Lane[]): Lane[] {
  return lanes.filter(({ zoom, answering, unanswered = [], marks }) => {
    const isAlive = [answering, ...unanswered].some((bar) => bar && overlaps(bar, span));
    return (isAlive && zoom && overlaps(zoom, span)) || marks.some(({ atMs }) => includes(span, atMs));
  });
}

/** Turns a figure that holds an episode's data into its timeline, with a menu that zooms to one pod. */
export function mountFigure(element: HTMLElement): void {
  const chart = JSON.parse(element.querySelector("script")?.textContent ?? "") as EpisodeChart;
  const zooms = chart.lanes.filter(({ zoom }) => zoom);
  const figure = select(element);
  const controls = figure.append("div").attr("class", "controls");
  controls.property("hidden", zooms.length === 0);
  const menu = controls.append("label").text("Zoom ").append("select").on("change", draw);
  for (const label of ["Whole timeline", ...zooms.map(({ name, remark }) => `${name} · ${remark}`)]) {
    menu.append("option").text(label);
  }
  const legend = figure.append("ul").attr("class", "key");
  const frame = figure.append("div").attr("class", "frame");
  const tooltip = createTooltip(element);

  function draw(): void {
    const zoom = zooms[Number(menu.property("selectedIndex")) - 1]?.zoom;
    const shown = zoom ? { ...chart, ...zoom, lanes: lanesIn(zoom, chart.lanes) } : chart;
    tooltip.hide();
    frame.selectChildren().remove();
    const svg = frame.append("svg");
    drawChart(svg, shown, element.clientWidth, tooltip);
    drawLegend(legend, shown, svg);
  }
  drawAtEachWidth(element, draw);
}
