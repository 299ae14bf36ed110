import { axisBottom, axisTop, type Axis } from "d3-axis";
import { scaleLinear, type NumberValue } from "d3-scale";
import type { Selection } from "d3-selection";
import type { Span } from "../../analysis/facts/overload.js";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { seconds } from "../../text/quantities.js";
import { drawEndpoints, drawNode, drawPod } from "./cluster-lanes.js";
import { addPath, hatchIn, includes, overlaps, type Plot } from "./plot.js";
import { drawStreams } from "./stream-lanes.js";
import type { Tooltip } from "./tooltip.js";

const MARGIN = { top: 24, right: 16, bottom: 42, left: 170 };
const LEAST_WIDTH = 720;

interface Drawing {
  timeline: Timeline;
  streams: string[];
  span: Span;
  width: number;
  tooltip: Tooltip;
}

/** The pods, the endpoints, the node and the streams of one repeat, on one axis of time. */
export function drawChart(frame: Selection<HTMLDivElement, unknown, null, undefined>, drawing: Drawing): void {
  const { timeline, streams, span, tooltip } = drawing;
  const width = Math.max(LEAST_WIDTH, drawing.width);
  const x = scaleLinear([span.fromMs, span.toMs], [MARGIN.left, width - MARGIN.right]).clamp(true);
  const svg = frame.append("svg").attr("width", width).attr("role", "group");
  svg.attr("aria-label", `Timeline of repeat ${timeline.repeat}. The arrow keys move between its failures.`);
  const backdrop = svg.append("g").attr("aria-hidden", true);

  let bottom = MARGIN.top;
  const plot: Plot = {
    x,
    span,
    tooltip,
    lane(label, height, remark = "") {
      const lane = svg.append("g").attr("class", "lane").attr("transform", `translate(0,${bottom})`);
      addPath(lane, "rule", `M0 ${height}H${width - MARGIN.right}`);
      lane.append("text").attr("class", "name").attr("y", 17).text(label);
      lane.append("text").attr("class", "remark").attr("y", 30).text(remark);
      bottom += height;
      return lane;
    },
  };
  for (const pod of timeline.pods) drawPod(plot, pod);
  drawEndpoints(plot, timeline);
  if (timeline.node) drawNode(plot, timeline.node, timeline);
  drawStreams(plot, timeline, streams);

  const hatch = hatchIn(svg);
  for (const { race, exit } of timeline.pods) {
    if (race && overlaps(race, span)) {
      const band = backdrop.append("rect").attr("class", "race").attr("fill", hatch).attr("x", x(race.fromMs));
      band
        .attr("y", MARGIN.top)
        .attr("width", Math.max(2, x(race.toMs) - x(race.fromMs)))
        .attr("height", bottom - MARGIN.top);
    }
    if (exit && includes(span, exit.atMs)) addPath(backdrop, "exit-line", `M${x(exit.atMs)} ${MARGIN.top}V${bottom}`);
  }

  function drawAxis(axis: Axis<NumberValue>, y: number): void {
    axis.ticks(width / 90).tickSizeOuter(0);
    axis.tickFormat((ms) => seconds(Number(ms)));
    backdrop.append("g").attr("class", "axis").attr("transform", `translate(0,${y})`).call(axis);
  }
  drawAxis(axisTop(x), MARGIN.top);
  drawAxis(axisBottom(x), bottom);
  backdrop
    .append("text")
    .attr("class", "remark")
    .attr("x", MARGIN.left)
    .attr("y", bottom + 36)
    .text("Time since the disruption began");
  svg.attr("height", bottom + MARGIN.bottom);
}
