/** The lanes of what the clients saw. */
import { axisLeft } from "d3-axis";
import { scaleSqrt } from "d3-scale";
import type { FailureMark } from "../../analysis/timeline/marks.js";
import { duration, figure } from "../../text/quantities.js";
import { CAUSE_MEANINGS } from "../content/cause-notes.js";
import { letArrowsMove } from "./arrows.js";
import { moment, outlineOf, placeAt, SYMPTOMS } from "./labels.js";
import { addPath, type Plot } from "./plot.js";
import { includes } from "../../analysis/facts/spans.js";
import { countOf, lostAtMs, type View } from "./view.js";

const HEIGHTS = { wide: 54, narrow: 42 };
const PADDING = 8;

function detailsOf(mark: FailureMark, stream: string): string[] {
  const { count, id, startMs, tookMs, error, symptom, cause, basis, pod } = mark;
  return [
    `${cause} (${basis})`,
    `The request ${CAUSE_MEANINGS[cause]}.`,
    `${error}${symptom ? `, ${SYMPTOMS[symptom]}` : ""}`,
    `Sent at ${moment(startMs)} on ${stream}, failed ${duration(tookMs)} later`,
    pod === undefined ? "Pod not known" : `Pod ${pod}${basis === "inferred" ? ", by timing" : ""}`,
    `Request ${id}${count > 1 ? `, and ${figure(count - 1)} more like it` : ""}`,
  ];
}

export function drawStreams(plot: Plot, { timeline: { answers }, failures }: View, streams: string[]): void {
  const { x, span, tooltip, isNarrow } = plot;
  const height = isNarrow ? HEIGHTS.narrow : HEIGHTS.wide;
  const longestMs = Math.max(
    1000,
    ...answers.flat().map(([, tookMs]) => tookMs),
    ...failures.map(({ tookMs }) => tookMs),
  );
  // A square-root scale keeps a quick answer apart from an instant refusal, even if other requests took seconds.
  const y = scaleSqrt([0, longestMs], [height - PADDING, PADDING]);
  const axis = axisLeft(y)
    .tickValues([0, Math.floor(longestMs / 1000) * 1000])
    .tickSize(3)
    .tickFormat((ms) => `${Number(ms) / 1000} s`);
  const marks: { atMs: number; element: SVGElement | null }[] = [];

  streams.forEach((name, stream) => {
    const own = failures.filter((mark) => mark.stream === stream);
    const lost = countOf(own);
    const lane = plot.lane(name, height, lost > 0 ? `${figure(lost)} failed` : "none failed");
    lane.classed("failed", lost > 0);
    lane
      .append("g")
      .attr("class", "axis")
      .attr("aria-hidden", true)
      .attr("transform", `translate(${x(span.fromMs)},0)`)
      .call(axis);
    // An answer is only a dot, so one path draws them all.
    const dots = (answers[stream] ?? [])
      .filter(([startMs, tookMs]) => includes(span, startMs + tookMs))
      .map(([startMs, tookMs]) => `M${x(startMs + tookMs).toFixed(1)} ${y(tookMs).toFixed(1)}h0`);
    addPath(lane, "answers", dots.join(""));

    const tails = lane.append("g");
    for (const mark of own) {
      const [top, details] = [y(mark.tookMs), detailsOf(mark, name)];
      addPath(tails, `tail ${mark.cause}`, `M${x(mark.startMs)} ${top}H${x(mark.startMs + mark.tookMs)}`);
      const shape = addPath(lane, `mark ${mark.cause} ${mark.basis}`, outlineOf(mark.cause));
      shape
        .attr("transform", placeAt(mark.cause, x(lostAtMs(mark)), top))
        .attr("role", "img")
        .attr("aria-label", details.join(". "));
      tooltip.attach(shape, details);
      marks.push({ atMs: lostAtMs(mark), element: shape.node() });
    }
  });
  letArrowsMove(marks.sort((a, b) => a.atMs - b.atMs).flatMap(({ element }) => element ?? []));
}
