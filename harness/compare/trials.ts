import { mean } from "simple-statistics";
import { describeProtocol, isPlainHttp } from "../model/protocols.js";
import type { Cause, RepeatResult, TrialResult } from "../model/result.js";
import { isSteady } from "../model/streams.js";
import { counted, figure, seconds, tallied } from "../text/quantities.js";
import type { Change } from "./comparison.js";
import { inProportion, shiftBetween, type Noise } from "./noise.js";

/** A number that each repeat gives. */
interface Measure {
  what: Change["what"];
  name: string;
  of(repeat: RepeatResult, trial: TrialResult): number[];
  isWorse: "higher" | "lower";
  noise: Noise;
  format(this: void, value: number): string;
}

const COUNTS = { isWorse: "higher", noise: inProportion(10, 0.35), format: figure } as const;

/** Measures a repeat by the worst time among its pods. */
function worstTime(time: "routeLagMs" | "slackMs", measure: Omit<Measure, "of" | "format">): Measure {
  const worstOf = measure.isWorse === "higher" ? Math.max : Math.min;
  const of: Measure["of"] = ({ repeat }, { shutdowns }) => {
    const values = shutdowns.flatMap((shutdown) => (shutdown.repeat === repeat ? (shutdown[time] ?? []) : []));
    return values.length > 0 ? [worstOf(...values)] : [];
  };
  return { ...measure, of, format: seconds };
}

const TIMES = [
  worstTime("routeLagMs", { what: "route-lag", name: "route lag", isWorse: "higher", noise: inProportion(3000, 0.2) }),
  worstTime("slackMs", { what: "slack", name: "slack", isWorse: "lower", noise: { scale: (ms) => ms, floor: 750 } }),
];

function lossMeasures(trials: TrialResult[]): Measure[] {
  const causes = new Set(trials.flatMap((trial) => Object.keys(trial.causes) as Cause[]));
  return [
    { ...COUNTS, what: "lost", name: "requests lost a repeat", of: ({ lost }) => [lost] },
    ...[...causes].map((cause): Measure => {
      return { ...COUNTS, what: "cause", name: `${cause} a repeat`, of: (repeat) => [repeat.causes[cause] ?? 0] };
    }),
  ];
}

function shiftIn(measure: Measure, old: TrialResult, now: TrialResult): Change | [] {
  const sampleOf = (trial: TrialResult): number[] =>
    trial.byRepeat.filter(({ isSound }) => isSound).flatMap((repeat) => measure.of(repeat, trial));
  const [before, after] = [sampleOf(old), sampleOf(now)];
  const shift = shiftBetween(before, after, measure.noise);
  if (shift === 0) return [];
  return {
    what: measure.what,
    status: shift > 0 === (measure.isWorse === "higher") ? "worse" : "better",
    text: `${measure.name}: ${measure.format(mean(before))} → ${measure.format(mean(after))}`,
  };
}

function describeTraffic({ rate, streams, injectedLag: lag }: TrialResult): string {
  const names = streams.filter(isSteady).map(({ via, connection }) => `${via} ${connection}`);
  const lags = lag ? ` with a route lag of ${lag.routeSeconds} s and a register lag of ${lag.registerSeconds} s` : "";
  const protocol = isPlainHttp(streams[0]) ? "" : ` in ${describeProtocol(streams[0])}`;
  return `${rate} a second${protocol} on ${names.join(", ")}${lags}`;
}

function settingChanges(old: TrialResult, now: TrialResult): Change[] {
  const settingsOf = (trial: TrialResult): Record<string, unknown> => ({ ...trial.config, expect: trial.expected });
  const [before, after] = [settingsOf(old), settingsOf(now)];
  return Object.keys({ ...before, ...after }).flatMap((key): Change | [] => {
    const [from, to] = [before, after].map((settings) => JSON.stringify(settings[key] ?? null));
    return from === to ? [] : { what: "setting", status: "same", text: `${key}: ${from} → ${to}` };
  });
}

function findingChanges(old: TrialResult, now: TrialResult): Change[] {
  // A single request can add or remove a cause's finding, so causes are compared by their counts instead.
  const idsOf = ({ findings, causes }: TrialResult): string[] =>
    findings.map(({ id }) => id).filter((id) => !(id in causes));
  const onlyIn = (one: TrialResult, other: TrialResult, news: string): Change[] =>
    idsOf(one)
      .filter((id) => !idsOf(other).includes(id))
      .map((id) => ({ what: "finding", status: "same", text: `${news}: ${id}` }));
  return [...onlyIn(now, old, "new finding"), ...onlyIn(old, now, "no longer found")];
}

export function trialChanges(old: TrialResult, now: TrialResult): Change[] {
  const verdicts = `verdict: ${old.verdict} → ${now.verdict}`;
  const doubtful = [old, now].find(({ outcome }) => outcome === "inconclusive");
  // Missing evidence does not undo a failure, so a failure after a pass is still a regression.
  const broke = old.verdict === "pass" && now.verdict === "fail";
  if (doubtful && !broke) {
    const reason = `The ${doubtful === old ? "old" : "new"} run is inconclusive: ${doubtful.inconclusiveReasons[0] ?? ""}`;
    return [{ what: "verdict", status: "unknown", text: `${verdicts}. ${reason}` }];
  }

  const causes = tallied(Object.entries(now.causes));
  const verdict: Change = {
    what: "verdict",
    status: broke ? "worse" : "better",
    text: broke && causes ? `${verdicts}, with ${causes}` : verdicts,
  };
  const isSameTraffic = describeTraffic(old) === describeTraffic(now);
  const traffic = `traffic: ${describeTraffic(old)} → ${describeTraffic(now)}, so the counts are not compared`;
  const changes: Change[] = [
    ...(old.verdict === now.verdict ? [] : [verdict]),
    ...[...(isSameTraffic ? lossMeasures([old, now]) : []), ...TIMES].flatMap((measure) => shiftIn(measure, old, now)),
    ...findingChanges(old, now),
    ...settingChanges(old, now),
    ...(isSameTraffic ? [] : [{ what: "setting", status: "same", text: traffic } as const]),
    ...gapsIn(old, "old", now),
    ...gapsIn(now, "new", old),
  ];
  return now.expected === "any" ? changes.map(asNeutral) : changes;
}

const obstacleOf = ({ findings }: TrialResult): string | undefined =>
  findings.find(({ id }) => id === "drain-blocked" || id === "rollout-stalled")?.id;

/** A trial can certainly have failed, yet have too little evidence to show that it is no worse than before. */
function gapsIn(trial: TrialResult, which: string, other: TrialResult): Change[] {
  const say = (status: Change["status"], text: string): Change[] => [{ what: "evidence", status, text }];
  // A pass is better than a failure, however much of the failure's evidence is missing.
  if (trial.verdict !== other.verdict) return [];
  if (!trial.recordIsWhole) return say("unknown", `The ${which} run's record of it is unfinished or has a gap.`);
  // Neither run finished a repeat, and both were stopped by the same thing.
  if (obstacleOf(trial) !== undefined && obstacleOf(trial) === obstacleOf(other)) return [];
  const [sound, all] = [trial.byRepeat.filter(({ isSound }) => isSound).length, trial.byRepeat.length];
  if (sound > 0 && sound === all) return [];
  const text = `${sound} of the ${which} run's ${counted(all, "repeat")} can be compared: the rest were overloaded or did not end.`;
  return say(sound > 0 ? "same" : "unknown", text);
}

/** A trial that expects `any` is never better or worse. */
function asNeutral(change: Change): Change {
  if (change.status !== "worse" && change.status !== "better") return change;
  return { ...change, status: "same", text: `${change.text} (${change.status}, but it expects any)` };
}
