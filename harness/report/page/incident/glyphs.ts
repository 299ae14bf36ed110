/** What the lanes and the legend both draw. */
import { outlineOf, placeAt } from "../labels.js";
import { addPath, type Group, type Svg } from "../plot.js";
import type { MarkKind } from "./data.js";

export const deletionAt = (x: number, top: number, bottom: number): string => `M${x} ${bottom}V${top}l6 3l-6 3`;

export const cutAt = (x: number, top: number, bottom: number): string => `M${x} ${top}V${bottom}`;

export const bracket = (left: number, right: number, y: number): string => `M${left} ${y - 4}V${y}H${right}v-4`;

export function addMark(
  parent: Group | Svg,
  { cause, isAtStopOrStart }: Pick<MarkKind, "cause" | "isAtStopOrStart">,
  { x, y, isRescued }: { x: number; y: number; isRescued: boolean },
): ReturnType<typeof addPath> {
  const kind = `mark ${isAtStopOrStart ? cause : "apart"}${isRescued ? " rescued" : ""}`;
  return addPath(parent, kind, outlineOf(cause)).attr("transform", placeAt(cause, x, y));
}

let patterns = 0;

/** Defines the hatching in `svg`, and returns the fill that uses it. */
export function hatchIn(svg: Svg): string {
  const id = `hatch-${++patterns}`;
  const pattern = svg.append("defs").append("pattern").attr("id", id).attr("width", 6).attr("height", 6);
  pattern.attr("patternUnits", "userSpaceOnUse").attr("patternTransform", "rotate(45)");
  pattern.append("path").attr("class", "hatch").attr("d", "M1 0V6");
  return `url(#${id})`;
}
