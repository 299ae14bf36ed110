import type { ScaleLinear } from "d3-scale";
import type { Selection } from "d3-selection";
import type { Span } from "../../analysis/facts/overload.js";
import type { Tooltip } from "./tooltip.js";

export type Group = Selection<SVGGElement, unknown, null, undefined>;

/** The part of a chart that its lanes share. */
export interface Plot {
  /** Holds a time within the span that is shown. */
  x: ScaleLinear<number, number>;
  span: Span;
  tooltip: Tooltip;
  /** Adds a lane under the last one. Its group has the lane's top at 0. */
  lane(label: string, height: number, remark?: string): Group;
}

export const overlaps = (a: Span, b: Span): boolean => a.toMs >= b.fromMs && a.fromMs <= b.toMs;

export const BAR_HEIGHT = 20;
const CHARACTER_WIDTH = 6.6;

/** A bar with its label, or as much of that as fits. */
export function drawBar({ x, span }: Plot, lane: Group, bar: Span, kind: string, label: string): Group | undefined {
  const [left, width] = [x(bar.fromMs), x(bar.toMs) - x(bar.fromMs)];
  if (!overlaps(bar, span) || width <= 0) return undefined;
  const group = lane.append("g").attr("class", `phase ${kind}`);
  group.append("rect").attr("x", left).attr("y", 4).attr("width", width).attr("height", BAR_HEIGHT);
  const room = Math.floor((width - 8) / CHARACTER_WIDTH);
  const text = label.length <= room ? label : room >= 2 ? `${label.slice(0, room - 1)}…` : "";
  group
    .append("text")
    .attr("x", left + 5)
    .attr("y", 18)
    .text(text);
  return group;
}

let patterns = 0;

/** Defines the hatching in `svg`, and returns the fill that uses it. */
export function hatchIn(svg: Selection<SVGSVGElement, unknown, null, undefined>): string {
  const id = `hatch-${++patterns}`;
  const pattern = svg.append("defs").append("pattern").attr("id", id).attr("width", 6).attr("height", 6);
  pattern.attr("patternUnits", "userSpaceOnUse").attr("patternTransform", "rotate(45)");
  pattern.append("path").attr("class", "hatch").attr("d", "M1 0V6");
  return `url(#${id})`;
}
