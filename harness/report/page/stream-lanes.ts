/** The lanes of what the clients saw. */
import { axisLeft } from "d3-axis";
import { scaleSqrt } from "d3-scale";
import type { FailureMark } from "../../analysis/timeline/marks.js";
import type { Timeline } from "../../analysis/timeline/timeline.js";
import { duration, figure } from "../../text/quantities.js";
import { CAUSE_MEANINGS } from "../content/cause-notes.js";
import { letArrowsMove } from "./arrows.js";
import { moment, outlineOf, placeAt, SYMPTOMS } from "./labels.js";
import { addPath, includes, type Plot } from "./plot.js";

const HEIGHT = 58;
const PADDING = 8;

/** A request that got no connection was lost when it was sent, however long it then waited. */
const lostAtMs = ({ startMs, tookMs, symptom }: FailureMark): number =>
  symptom === "unreachable" ? startMs : startMs + tookMs;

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

export function drawStreams(plot: Plot, { answers, failures }: Timeline, streams: string[]): void {
  const { x, span, tooltip } = plot;
  const longestMs = Math.max(
    1000,
    ...answers.flat().map(([, tookMs]) => tookMs),
    ...failures.map(({ tookMs }) => tookMs),
  );
  // A square-root scale keeps a quick answer apart from an instant refusal, even if other requests took seconds.
  const y = scaleSqrt([0, longestMs], [HEIGHT - PADDING, PADDING]);
  const axis = axisLeft(y)
    .tickValues([0, Math.floor(longestMs / 1000) * 1000])
    .tickSize(3)
    .tickFormat((ms) => `${Number(ms) / 1000} s`);
  const marks: { atMs: number; element: SVGElement | null }[] = [];

  streams.forEach((name, stream) => {
    const own = failures.filter((mark) => mark.stream === stream);
    const lost = own.reduce((sum, { count }) => sum + count, 0);
    const lane = plot.lane(name, HEIGHT, lost > 0 ? `${figure(lost)} failed` : "none failed");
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
    for (const mark of own.filter((other) => includes(span, lostAtMs(other)))) {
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
