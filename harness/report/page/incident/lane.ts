import type { ScaleTime } from "d3-scale";
import type { Span } from "../../../analysis/facts/overload.js";
import { duration, figure } from "../../../text/quantities.js";
import { timeOfDay } from "../../content/time/utc.js";
import { addPath, type Group } from "../plot.js";
import { includes, overlaps } from "../../../analysis/facts/spans.js";
import type { Tooltip } from "../tooltip.js";
import type { EpisodeChart, Lane, Mark, MarkKind } from "./data.js";
import { addMark, bracket, cutAt, deletionAt } from "./glyphs.js";

export const LANE_HEIGHT = 40;
const BAR = { top: 10, height: 18 };
const LAG_Y = 34;
/** Failed and rescued requests have a row each, so that neither hides the other. */
const ROWS = { failed: 16, rescued: 24 };
const CHARACTER_WIDTH = 6;

/** What the lanes of a chart share. */
export interface Canvas {
  /** A time outside the span that is shown is clamped to its edge. */
  x: ScaleTime<number, number>;
  chart: EpisodeChart;
  tooltip: Tooltip;
  hatch: string;
}

/** Draws what a pod did. */
export function drawLife({ x, chart, hatch }: Canvas, life: Group, lane: Lane): void {
  const { answering, unanswered = [], deletedAtMs, cutAtMs, lag } = lane;
  function drawBar(kind: string, span: Span, fill: string | null): void {
    if (!overlaps(span, chart)) return;
    const bar = life.append("rect").attr("class", kind).attr("fill", fill);
    bar.attr("x", x(span.fromMs)).attr("width", Math.max(2, x(span.toMs) - x(span.fromMs)));
    bar.attr("y", BAR.top).attr("height", BAR.height);
  }
  if (answering) drawBar("answering", answering, null);
  for (const span of unanswered) drawBar("race", span, hatch);
  if (cutAtMs !== undefined && includes(chart, cutAtMs)) addPath(life, "cut", cutAt(x(cutAtMs), 5, LAG_Y - 3));
  if (deletedAtMs !== undefined && includes(chart, deletedAtMs)) {
    addPath(life, "deletion", deletionAt(x(deletedAtMs), 2, LAG_Y));
  }
  if (!lag || !overlaps(lag, chart)) return;
  addPath(life, `lag ${lag.isMeasured ? "measured" : "lower-bound"}`, bracket(x(lag.fromMs), x(lag.toMs), LAG_Y));
  const fitsAfter = x(lag.toMs) + lag.text.length * CHARACTER_WIDTH < x(chart.toMs);
  const label = life
    .append("text")
    .attr("class", "lag-text")
    .attr("y", LAG_Y + 4)
    .text(lag.text);
  label.attr("x", fitsAfter ? x(lag.toMs) + 7 : x(lag.fromMs) - 5).attr("text-anchor", fitsAfter ? "start" : "end");
}

function detailsOf({ atMs, sentAtMs, failed, rescued }: Mark, kind: MarkKind, lane: Lane): string[] {
  const counts = [
    ...(failed > 0 ? [`${figure(failed)} failed`] : []),
    ...(rescued > 0 ? [`${figure(rescued)} rescued by a retry`] : []),
  ];
  const sent = failed + rescued > 1 ? "The first was sent" : "Sent";
  return [
    kind.title,
    `${counts.join(", ")} · ${kind.occasion}`,
    `At ${timeOfDay(atMs)} UTC. ${sent} ${duration(atMs - sentAtMs)} earlier`,
    ...lane.details.slice(0, 1),
  ];
}

export function drawMarks(canvas: Canvas, group: Group, lane: Lane): { atMs: number; element: SVGElement | null }[] {
  const { x, chart, tooltip } = canvas;
  return lane.marks.flatMap((mark) => {
    const kind = chart.kinds[mark.group];
    if (!kind || !includes(chart, mark.atMs)) return [];
    const isRescued = mark.failed === 0;
    const details = detailsOf(mark, kind, lane);
    const shape = addMark(group, kind, { x: x(mark.atMs), y: isRescued ? ROWS.rescued : ROWS.failed, isRescued });
    shape.attr("role", "img").attr("aria-label", details.join(". "));
    tooltip.attach(shape, details);
    return { atMs: mark.atMs, element: shape.node() };
  });
}
