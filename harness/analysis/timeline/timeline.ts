/** What the report draws of a trial. Times are whole milliseconds from the start of the repeat's disruption. */
import { groupBy } from "../../basics/tally.js";
import type { Trial } from "../../model/trial.js";
import type { NodeAction } from "../../record/entries.js";
import type { Examined } from "../causes/excuses.js";
import type { Failure } from "../causes/find-cause.js";
import { ofType } from "../digest/digest.js";
import { between, latestAt } from "../digest/sorted.js";
import type { Span } from "../facts/overload.js";
import type { Pod } from "../facts/pods.js";
import type { Repeat } from "../facts/repeats.js";
import { laneOf, type PodLane } from "./lanes.js";
import { answerMarks, failureMarks, type AnswerMark, type FailureMark } from "./marks.js";

export interface Timeline extends Span {
  repeat: number;
  pods: PodLane[];
  /** How many endpoints were ready, from each time on. */
  endpoints: { atMs: number; ready: number }[];
  /** The victim node, if the disruption has one. */
  node: { name: string; events: { atMs: number; what: NodeAction | "unknown" }[] } | null;
  /** By stream. */
  answers: AnswerMark[][];
  failures: FailureMark[];
}

/** How much of a trial is drawn. */
export interface Budget {
  repeats: number;
  /** These two are for each repeat. */
  answerMarks: number;
  failureMarks: number;
}

/** Keeps the page of any run to a few megabytes. */
export function budgetFor(trials: Trial[]): Budget {
  const replicas = trials.reduce((sum, { settings }) => sum + settings.replicas, 0);
  const repeats = Math.max(1, Math.min(10, Math.floor(480 / replicas)));
  const drawn = trials.reduce((sum, { repeat }) => sum + Math.min(repeat, repeats), 0);
  return { repeats, answerMarks: Math.min(4000, 60_000 / drawn), failureMarks: Math.min(600, 10_000 / drawn) };
}

const NODE_ACTIONS: NodeAction[] = ["cordon", "poweroff", "power-cut", "off", "out-of-service"];

/** Where not all repeats fit, those that lost most are kept. */
export function timelinesOf(facts: Examined, budget: Budget): Timeline[] {
  const failuresIn = groupBy(facts.failures, ({ request }) => request.repeat);
  const lost = ({ repeat }: Repeat): Failure[] => failuresIn.get(repeat) ?? [];
  return facts.repeats
    .filter(
      ({ requests, terminations }) => (facts.trial.traffic.streams.length > 0 ? requests : terminations).length > 0,
    )
    .sort((a, b) => lost(b).length - lost(a).length)
    .slice(0, budget.repeats)
    .sort((a, b) => a.repeat - b.repeat)
    .map((repeat) => timelineOf(repeat, lost(repeat), facts, budget));
}

function timelineOf(facts: Repeat, failures: Failure[], all: Examined, budget: Budget): Timeline {
  const { trial, digest, round, pods, shutdowns } = all;
  const { repeat, fromMs, toMs, requests } = facts;
  const injections = ofType(digest.harness, "injected").filter((entry) => entry.repeat === repeat);
  const zeroMs = injections[0] ? round.clusterTimeOf(injections[0]) : fromMs;
  const since = (atMs: number): number => Math.round(Math.min(Math.max(atMs, fromMs), toMs) - zeroMs);

  const name = injections.findLast(({ node }) => node !== undefined)?.node;
  const events = [
    ...NODE_ACTIONS.map((what) => ({ what, atMs: round.nodeActedAtMs(repeat, what) })),
    { what: "unknown" as const, atMs: round.nodeUnknownAtMs(repeat, name ?? "") },
  ]
    .flatMap(({ what, atMs }) => (atMs === undefined ? [] : { what, atMs: round.clusterTimeOf({ atMs, repeat }) }))
    .filter(({ atMs }) => atMs < toMs)
    .map(({ what, atMs }) => ({ what, atMs: since(atMs) }))
    .sort((a, b) => a.atMs - b.atMs);

  const isThere = ({ createdAtMs, goneAtMs = Infinity, stop }: Pod): boolean =>
    stop?.repeat === repeat || (createdAtMs < toMs && goneAtMs > fromMs && (stop?.repeat ?? Infinity) > repeat);
  const lanes = pods.all.filter(isThere).map((pod) => {
    const measured = shutdowns.find((other) => other.pod === pod && other.stop.repeat === repeat);
    return laneOf(pod, measured, since);
  });
  const answered = groupBy(requests, ({ error, stream }) => (error === undefined ? stream : undefined));
  const { streams } = trial.traffic;
  const counts = [latestAt(pods.readyCounts, fromMs) ?? [], between(pods.readyCounts, fromMs + 1, toMs)].flat();
  return {
    repeat,
    fromMs: since(fromMs),
    toMs: since(toMs),
    pods: lanes.sort((a, b) => (a.stopMs ?? Number.MAX_VALUE) - (b.stopMs ?? Number.MAX_VALUE)),
    endpoints: counts.map(({ atMs, ready }) => ({ atMs: since(atMs), ready })),
    node: name === undefined ? null : { name, events },
    answers: streams.map((_, stream) =>
      answerMarks(answered.get(stream) ?? [], zeroMs, budget.answerMarks / streams.length),
    ),
    failures: failureMarks(failures, zeroMs, budget.failureMarks),
  };
}
