import type { Span } from "../../../analysis/facts/overload.js";
import type { IncidentPod } from "../../../model/incident.js";
import { counted, seconds } from "../../../text/quantities.js";
import { timeOfDay } from "../../content/time/utc.js";
import type { Lane, Mark } from "../../page/incident/data.js";
import { lossesInWords } from "../content/groups.js";
import { shortened } from "../content/names.js";
import { roleOf } from "../content/pod-table.js";
import { lagInWords } from "../content/route-lag.js";

const WIDTHS = { label: 28, detail: 200 };
const AROUND_ZOOM_MS = 1500;

const msOf = (time: string | null): number | undefined => (time === null ? undefined : Date.parse(time));

function detailsOf(pod: IncidentPod): string[] {
  const times = {
    "First request": pod.started ? pod.firstRequestAt : null,
    "First answer": pod.started ? pod.firstAnswerAt : null,
    Deleted: pod.deletedAt,
    "Last answer": pod.stopped ? pod.lastAnswerAt : null,
    "Connections cut": pod.cutAt,
    "Last request": pod.stopped ? pod.lastRequestAt : null,
  };
  return [
    pod.name === null ? pod.address : `${pod.name} (${pod.address})`,
    `${counted(pod.requests, "request")} in the log: ${lossesInWords([pod])}`,
    ...Object.entries(times).flatMap(([label, time]) => (time === null ? [] : `${label} at ${timeOfDay(time)} UTC`)),
    ...(pod.routeLag ? [`Route lag: ${lagInWords(pod.routeLag)}. ${pod.routeLag.why ?? ""}`] : []),
  ].map((line) => shortened(line, WIDTHS.detail));
}

function lagOf({ routeLag, deletedAt, lastRequestAt }: IncidentPod): Lane["lag"] {
  if (!routeLag) return undefined;
  const toMs = Date.parse(lastRequestAt);
  const fromMs = msOf(deletedAt) ?? toMs - routeLag.seconds * 1000;
  const isMeasured = routeLag.is === "measured";
  const text = `${isMeasured ? "" : "≥ "}${seconds(routeLag.seconds * 1000)}`;
  return { fromMs, toMs: Math.max(fromMs, toMs), isMeasured, text };
}

/** `marks` are all the pod's own in the episode. */
export function podLane(pod: IncidentPod, marks: Mark[], episode: Span): Lane {
  const [firstRequestMs, lastRequestMs] = [Date.parse(pod.firstRequestAt), Date.parse(pod.lastRequestAt)];
  const [firstAnswerMs, lastAnswerMs] = [msOf(pod.firstAnswerAt), msOf(pod.lastAnswerAt)];
  const [deletedAtMs, cutAtMs, lag] = [msOf(pod.deletedAt), msOf(pod.cutAt), lagOf(pod)];
  const hasAnswered = firstAnswerMs !== undefined && lastAnswerMs !== undefined;

  // Every first answer comes after the first request, so only a failure shows that the pod was not listening.
  const wasEarly = hasAnswered && pod.started && marks.some(({ atMs }) => atMs < firstAnswerMs);
  const wasLate = hasAnswered && pod.stopped && lastRequestMs > lastAnswerMs;
  const unanswered = [
    ...(hasAnswered ? [] : [{ fromMs: firstRequestMs, toMs: lastRequestMs }]),
    ...(wasEarly ? [{ fromMs: firstRequestMs, toMs: firstAnswerMs }] : []),
    ...(wasLate ? [{ fromMs: lastAnswerMs, toMs: lastRequestMs }] : []),
  ];

  // A pod can start in one episode, and stop in another.
  const inEpisode = (times: (number | undefined)[]): number[] =>
    times.flatMap((atMs) => (atMs !== undefined && atMs >= episode.fromMs && atMs <= episode.toMs ? atMs : []));
  const start = inEpisode(pod.started ? [firstRequestMs, firstAnswerMs] : []);
  const stop = inEpisode(pod.stopped ? [deletedAtMs, lag?.fromMs, lastAnswerMs, cutAtMs, lastRequestMs] : []);
  const moments = stop.length > 0 ? stop : start;
  const role = roleOf({ started: start.length > 0, stopped: stop.length > 0 });
  return {
    name: shortened(pod.name ?? pod.address, WIDTHS.label),
    remark: marks.length > 0 ? `${role} · ${lossesInWords(marks)}` : role,
    details: detailsOf(pod),
    marks,
    answering: hasAnswered ? { fromMs: firstAnswerMs, toMs: lastAnswerMs } : undefined,
    unanswered,
    deletedAtMs,
    cutAtMs,
    lag,
    zoom:
      moments.length > 0
        ? { fromMs: Math.min(...moments) - AROUND_ZOOM_MS, toMs: Math.max(...moments) + AROUND_ZOOM_MS }
        : undefined,
  };
}
