import { axisBottom, axisTop, type Axis } from "d3-axis";
import { scaleLinear, type NumberValue } from "d3-scale";
import { seconds } from "../../text/quantities.js";
import { drawClusterLanes } from "./cluster-lanes.js";
import { addLaneName, NARROW_BELOW } from "./lane-name.js";
import { addPath, type Plot, type Svg } from "./plot.js";
import { includes } from "../../analysis/facts/spans.js";
import { drawStreams } from "./stream-lanes.js";
import type { Tooltip } from "./tooltip.js";
import { racesIn, type View } from "./view.js";

const MARGIN = { top: 24, right: 18, bottom: 42 };
const LAYOUTS = { wide: { left: 180, above: 0 }, narrow: { left: 32, above: 16 } };
/** The labels of a stream's own axis lie left of the lane. */
const AXIS_WIDTH = 22;
const TICK_WIDTH = 75;

interface Drawing {
  view: View;
  streams: string[];
  width: number;
  tooltip: Tooltip;
}

/** The streams, the pods, the endpoints and the node on one axis of time. However many pods there are, failures lead. */
export function drawChart(svg: Svg, { view, streams, width, tooltip }: Drawing): void {
  const { span, timeline } = view;
  const isNarrow = width < NARROW_BELOW;
  const { left, above } = isNarrow ? LAYOUTS.narrow : LAYOUTS.wide;
  const right = width - MARGIN.right;
  const x = scaleLinear([span.fromMs, span.toMs], [left, right]).clamp(true);
  svg.attr("width", width).attr("role", "group");
  svg.attr(
    "aria-label",
    `Timeline of repeat ${timeline.repeat}. The arrow keys move between its failures, or its pods.`,
  );
  const backdrop = svg.append("g").attr("aria-hidden", true);

  let bottom = MARGIN.top;
  const plot: Plot = {
    x,
    span,
    tooltip,
    isNarrow,
    lane(name, height, remark = "") {
      const lane = svg.append("g").attr("class", "lane");
      lane.attr("transform", `translate(0,${bottom + above})`);
      const area = lane.append("rect").attr("class", "area").attr("x", 1).attr("y", -above);
      area.attr("width", width - 2).attr("height", above + height);
      addPath(lane, "rule", `M0 ${height}H${right}`);
      addLaneName(lane, { name, remark }, { isAbove: isNarrow, room: isNarrow ? width : left - AXIS_WIDTH });
      bottom += above + height;
      return lane;
    },
  };
  drawStreams(plot, view, streams);
  drawClusterLanes(plot, view);

  for (const { fromMs, toMs } of racesIn(view)) {
    const band = backdrop.append("rect").attr("class", "band").attr("x", x(fromMs)).attr("y", MARGIN.top);
    band.attr("width", Math.max(2, x(toMs) - x(fromMs))).attr("height", bottom - MARGIN.top);
  }
  for (const { exit } of view.pods) {
    if (exit && includes(span, exit.atMs)) addPath(backdrop, "exit-line", `M${x(exit.atMs)} ${MARGIN.top}V${bottom}`);
  }

  function drawAxis(axis: Axis<NumberValue>, y: number): void {
    axis.ticks((right - left) / TICK_WIDTH).tickSizeOuter(0);
    axis.tickFormat((ms) => seconds(Number(ms)));
    backdrop.append("g").attr("class", "axis").attr("transform", `translate(0,${y})`).call(axis);
  }
  drawAxis(axisTop(x), MARGIN.top);
  drawAxis(axisBottom(x), bottom);
  const title = backdrop.append("text").attr("class", "remark").text("Time since the disruption began");
  title.attr("x", left).attr("y", bottom + 36);
  svg.attr("height", bottom + MARGIN.bottom);
}
