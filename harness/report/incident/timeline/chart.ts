import { groupBy } from "../../../basics/tally.js";
import type { Episode, FailureGroup, FailureMark, Incident } from "../../../model/incident.js";
import { counted } from "../../../text/quantities.js";
import type { EpisodeChart, Lane, Mark, MarkKind } from "../../page/incident/data.js";
import { causeOf, certaintyOf, isAtStopOrStart, lossesInWords, OCCASIONS } from "../content/groups.js";
import { worseFirst } from "../content/pod-table.js";
import { withFewerMarks } from "./merge-marks.js";
import { podLane } from "./pod-lane.js";

const LEAST_SPAN_MS = 2000;

export interface ChartLimits {
  pods: number;
  marks: number;
}

const kindOf = (group: FailureGroup): MarkKind => ({
  cause: group.cause,
  name: causeOf(group),
  title: causeOf(group) + certaintyOf(group),
  occasion: OCCASIONS[group.belongsTo],
  isAtStopOrStart: isAtStopOrStart(group),
});

/** A mark is drawn either as failed or as rescued, so one that is both becomes two. */
function marksOf(marks: FailureMark[]): Mark[] {
  return marks.flatMap(({ atMs, sentAtMs, group, failed, rescued }) => [
    ...(failed > 0 ? [{ atMs, sentAtMs, group, failed, rescued: 0 }] : []),
    ...(rescued > 0 ? [{ atMs, sentAtMs, group, failed: 0, rescued }] : []),
  ]);
}

function sharedLane(name: string, detail: string, marks: FailureMark[]): Lane[] {
  return marks.length > 0 ? [{ name, remark: lossesInWords(marks), details: [detail], marks: marksOf(marks) }] : [];
}

/** The worst pods get a lane each, in the order of their stops and starts. The others' failures share one. */
export function chartOf(episode: Episode, { pods, failures }: Incident, most: ChartLimits): EpisodeChart {
  const byPod = groupBy(episode.marks, ({ pod }) => pod);
  const worst = episode.pods
    .flatMap((index) => (pods[index] ? { index, pod: pods[index] } : []))
    .sort((a, b) => worseFirst(a.pod, b.pod))
    .slice(0, most.pods);
  const changedAtMs = ({ zoom }: Lane): number => zoom?.fromMs ?? Number.MAX_SAFE_INTEGER;
  const podLanes = worst
    .map(({ index, pod }) => podLane(pod, marksOf(byPod.get(index) ?? []), episode))
    .sort((a, b) => changedAtMs(a) - changedAtMs(b));

  const shown = new Set(worst.map(({ index }) => index));
  const ofOthers = episode.marks.filter(({ pod }) => pod !== null && !shown.has(pod));
  const others = counted(new Set(ofOthers.map(({ pod }) => pod)).size, "other pod");
  const lanes = [
    ...podLanes,
    ...sharedLane(others, "Requests to pods that have no lane of their own", ofOthers),
    ...sharedLane("no pod", "Requests that went to no pod", byPod.get(null) ?? []),
  ];

  const times = episode.marks.map(({ atMs }) => atMs);
  const fromMs = times.reduce((a, b) => Math.min(a, b), episode.fromMs);
  const toMs = times.reduce((a, b) => Math.max(a, b), Math.max(episode.toMs, fromMs + LEAST_SPAN_MS));
  const groups = [...new Set(episode.marks.map(({ group }) => group))];
  const kinds = groups.flatMap((index) => (failures[index] ? [[index, kindOf(failures[index])] as const] : []));
  return { fromMs, toMs, kinds: Object.fromEntries(kinds), lanes: withFewerMarks(lanes, { fromMs, toMs }, most.marks) };
}
