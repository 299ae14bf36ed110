import { groupBy } from "../../../basics/tally.js";
import { figure } from "../../../text/quantities.js";
import { addKey, addPath, type List, type Svg } from "../plot.js";
import { includes } from "../../../analysis/facts/spans.js";
import type { EpisodeChart, MarkKind } from "./data.js";
import { addMark, bracket, cutAt, deletionAt, hatchIn } from "./glyphs.js";

const LINES: [kind: string, label: string, path: string][] = [
  ["deletion", "deleted", deletionAt(7, 1, 16)],
  ["cut", "connections cut", cutAt(9, 0, 16)],
  ["lag measured", "route lag", bracket(1, 17, 11)],
  ["lag lower-bound", "route lag, at least", bracket(1, 17, 11)],
];

const labelOf = ({ name, occasion, isAtStopOrStart }: MarkKind): string =>
  isAtStopOrStart ? name : `${name} (${occasion})`;

/** Lists only what `drawn` holds. */
export function drawLegend(list: List, chart: EpisodeChart, drawn: Svg): void {
  list.selectChildren().remove();
  const isDrawn = (kind: string): boolean => !drawn.select(`.${kind.replace(" ", ".")}`).empty();

  const marks = chart.lanes
    .flatMap((lane) => lane.marks.filter(({ atMs }) => includes(chart, atMs)))
    .flatMap(({ group, failed, rescued }) => (chart.kinds[group] ? { ...chart.kinds[group], failed, rescued } : []))
    .sort((a, b) => Number(b.isAtStopOrStart) - Number(a.isAtStopOrStart));
  for (const [label, own] of groupBy(marks, labelOf)) {
    for (const count of ["failed", "rescued"] as const) {
      const sum = own.reduce((all, mark) => all + mark[count], 0);
      if (!own[0] || sum === 0) continue;
      const isRescued = count === "rescued";
      const icon = addKey(list, `${label}${isRescued ? ", rescued" : ""} ×${figure(sum)}`);
      addMark(icon, own[0], { x: 9, y: 8, isRescued });
    }
  }

  for (const [kind, label] of Object.entries({ answering: "answers", race: "gets requests, and does not answer" })) {
    if (!isDrawn(kind)) continue;
    const icon = addKey(list, label);
    const bar = icon.append("rect").attr("class", kind).attr("width", 18).attr("height", 16);
    if (kind === "race") bar.attr("fill", hatchIn(icon));
  }
  for (const [kind, label, path] of LINES) if (isDrawn(kind)) addPath(addKey(list, label), kind, path);
}
