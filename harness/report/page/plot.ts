import type { ScaleLinear } from "d3-scale";
import type { Selection } from "d3-selection";
import type { Span } from "../../analysis/facts/overload.js";
import type { Tooltip } from "./tooltip.js";

export type Group = Selection<SVGGElement, unknown, null, undefined>;
type Path = Selection<SVGPathElement, unknown, null, undefined>;
export type List = Selection<HTMLUListElement, unknown, null, undefined>;
export type Svg = Selection<SVGSVGElement, unknown, null, undefined>;

/** The part of a chart that its lanes share. */
export interface Plot {
  /** Maps a time to a position. A time outside the span that is shown is clamped to its edge. */
  x: ScaleLinear<number, number>;
  span: Span;
  tooltip: Tooltip;
  /** Adds a lane under the last one. Its group has the lane's top at 0. */
  lane(label: string, height: number, remark?: string): Group;
}

export function addPath(parent: Group | Svg, kind: string, d: string | null): Path {
  return parent.append("path").attr("class", kind).attr("d", d);
}

/** Adds an entry to a legend, and returns its empty icon. */
export function addKey(list: List, label: string): Svg {
  const entry = list.append("li");
  const icon = entry.append("svg").attr("width", 18).attr("height", 16).attr("aria-hidden", true);
  entry.append("span").text(label);
  return icon;
}

export const overlaps = (a: Span, b: Span): boolean => a.toMs >= b.fromMs && a.fromMs <= b.toMs;
export const includes = (span: Span, atMs: number): boolean => atMs >= span.fromMs && atMs <= span.toMs;

let patterns = 0;

/** Defines the hatching in `svg`, and returns the fill that uses it. */
export function hatchIn(svg: Svg): string {
  const id = `hatch-${++patterns}`;
  const pattern = svg.append("defs").append("pattern").attr("id", id).attr("width", 6).attr("height", 6);
  pattern.attr("patternUnits", "userSpaceOnUse").attr("patternTransform", "rotate(45)");
  pattern.append("path").attr("class", "hatch").attr("d", "M1 0V6");
  return `url(#${id})`;
}
