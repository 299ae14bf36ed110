import { axisBottom, axisTop, type Axis } from "d3-axis";
import { scaleUtc, type NumberValue } from "d3-scale";
import { period, timeOfDay } from "../../content/time/utc.js";
import { letArrowsMove } from "../arrows.js";
import { addLaneName, NARROW_BELOW } from "../lane-name.js";
import { addPath, type Svg } from "../plot.js";
import type { Tooltip } from "../tooltip.js";
import type { EpisodeChart } from "./data.js";
import { hatchIn } from "./glyphs.js";
import { drawLife, drawMarks, LANE_HEIGHT, type Canvas } from "./lane.js";

const MARGIN = { top: 24, right: 32, bottom: 42 };
const TICK_WIDTH = 95;

/** On a narrow screen a lane's name is above it, so that the time axis has the whole width. */
const LAYOUTS = { wide: { left: 235, above: 0 }, narrow: { left: 32, above: 18 } };

/** The lanes of one episode on one axis of time. */
export function drawChart(svg: Svg, chart: EpisodeChart, width: number, tooltip: Tooltip): void {
  const { left, above } = width < NARROW_BELOW ? LAYOUTS.narrow : LAYOUTS.wide;
  const right = width - MARGIN.right;
  const x = scaleUtc([chart.fromMs, chart.toMs], [left, right]).clamp(true);
  const bottom = MARGIN.top + chart.lanes.length * (above + LANE_HEIGHT);
  svg.attr("width", width).attr("height", bottom + MARGIN.bottom);
  svg.attr("role", "group").attr("aria-label", "Timeline. The arrow keys move between its pods, or its failures.");

  const backdrop = svg.append("g").attr("aria-hidden", true);
  const room = Math.max(2, (right - left) / TICK_WIDTH);
  // The scale rounds to a tidy step, and can give twice the ticks that it was asked for.
  const ticks = x.ticks(room).filter((_, index, all) => all.length <= room * 1.4 || index % 2 === 0);
  const hasFractions = ticks.some((tick) => tick.getUTCMilliseconds() > 0);
  function drawAxis(axis: Axis<Date | NumberValue>, y: number): void {
    axis.tickValues(ticks).tickSizeOuter(0);
    axis.tickFormat((time) => timeOfDay(Number(time)).slice(0, hasFractions ? undefined : -2));
    backdrop.append("g").attr("class", "axis").attr("transform", `translate(0,${y})`).call(axis);
  }
  addPath(backdrop, "rule grid", ticks.map((tick) => `M${x(tick)} ${MARGIN.top}V${bottom}`).join(""));
  drawAxis(axisTop(x), MARGIN.top);
  drawAxis(axisBottom(x), bottom);
  const caption = backdrop.append("text").attr("class", "remark").text(period(chart.fromMs, chart.toMs));
  caption.attr("x", left).attr("y", bottom + 36);

  const canvas: Canvas = { x, chart, tooltip, hatch: hatchIn(svg) };
  const groups = chart.lanes.map((lane, index) => {
    const top = MARGIN.top + above + index * (above + LANE_HEIGHT);
    const group = svg.append("g").attr("class", "lane").attr("transform", `translate(0,${top})`);
    addPath(group, "rule", `M0 ${LANE_HEIGHT}H${right}`);
    const life = group.append("g").attr("class", "life").attr("tabindex", -1);
    life.attr("role", "img").attr("aria-label", lane.details.join(". "));
    addLaneName(life, lane, { isAbove: above > 0, room: above > 0 ? width : left });
    drawLife(canvas, life, lane);
    tooltip.attach(life, lane.details);
    return { lane, group };
  });
  const marks = groups.flatMap(({ lane, group }) => drawMarks(canvas, group, lane));
  letArrowsMove(svg.selectAll<SVGElement, unknown>(".life").nodes());
  letArrowsMove(marks.sort((a, b) => a.atMs - b.atMs).flatMap(({ element }) => element ?? []));
}
