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
  /** Whether a lane's name is above it, and not beside it. */
  isNarrow: boolean;
  /** Adds a lane under the last one. Its group has the lane's top at 0. */
  lane(name: string, height: number, remark?: string): Group;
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
