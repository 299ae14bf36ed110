/** Decides what to try next, from the trials so far. It runs nothing itself. */
import { PATHS } from "../model/paths.js";
import type { Finding, StreamResult, TrialResult } from "../model/result.js";
import { canBeLagged, isSteady, routesEachRequest } from "../model/streams.js";
import type { FindingId } from "../model/trial.js";
import {
  ampleGraceOf,
  keptWaitOf,
  measuresOf,
  settingFor,
  waitMarginOf,
  waitsToTry,
  type Goal,
  type Measures,
  type Tried,
} from "./measure.js";
import type { Setting } from "./setting.js";

export const MIN_REPEATS = 10;
const SEARCH_REPEATS = 2;
// Each confirmation tries a larger setting than the last. With more of them, one would pass by luck.
const MAX_CONFIRMATIONS = 2;
const STEP_SECONDS = 3;

// No wait and no grace period fixes these.
const UNFIXABLE: FindingId[] = ["rollout-stalled", "drain-blocked", "no-ready-endpoint", "not-listening-yet"];

/** One trial to run. With no change, it is the workload as it is. */
export interface Candidate {
  variant: string;
  about: string;
  change?: Setting | Pick<Setting, "graceSeconds">;
  repeat: number;
}

export interface Confirmed {
  /** `partial`: new connections lose nothing, and the app has to fix the rest. */
  outcome: "fixed" | "partial";
  setting: Setting;
  /** The shortest wait that lost nothing among the candidates. */
  shortestSeconds: number;
  measures: Measures;
  before: TrialResult;
  after: TrialResult;
}

export interface Unconfirmed {
  outcome: "no-fix" | "inconclusive";
  before: TrialResult;
  /** The trial that shows it. */
  because: TrialResult;
}

export type Conclusion = Confirmed | Unconfirmed;

export const findingOf = ({ findings }: TrialResult, ...ids: FindingId[]): Finding | undefined =>
  findings.find(({ id }) => ids.includes(id));

const isClean = ({ sent, ok }: StreamResult): boolean => sent === ok;

/** A trial fails even if some evidence is missing, but its clean streams then prove nothing. */
const isSound = ({ verdict, caveats }: TrialResult): boolean => verdict !== "inconclusive" && caveats.length === 0;

/** Whether the wait did all that a wait can: no hook moves a connection that stays with its pod. */
function waitedEnough(trial: TrialResult): boolean {
  const streams = trial.streams.filter(isSteady);
  if (findingOf(trial, "hook-failed", ...UNFIXABLE)) return false;
  const brokeConnections = findingOf(trial, "cut-in-flight", "killed", "idle-close-race") !== undefined;
  if (!brokeConnections && findingOf(trial, "routed-after-close")) return false;
  // A reset connection leaves a conntrack entry, which can take a later one through the Service to the same pod.
  const mayBeStale = ({ via }: StreamResult): boolean =>
    brokeConnections && PATHS[via].routing === "kube-proxy" && canBeLagged(streams);
  return streams.every((it) => !routesEachRequest(it) || isClean(it) || mayBeStale(it));
}

/**
 * Picks the shortest wait that passed, or else the shortest that did all that a wait can.
 * It skips any wait that is shorter than one that proved too short, because that one was only lucky.
 */
function shortestOf(candidates: Tried[]): Tried | undefined {
  const sound = candidates.filter(({ trial }) => isSound(trial));
  const longer = sound.slice(sound.findLastIndex(({ trial }) => trial.verdict === "fail" && !waitedEnough(trial)) + 1);
  return longer.find(({ trial }) => trial.verdict === "pass") ?? longer[0];
}

/** Whether a patch that leaves losses is worth having. */
function helps(before: TrialResult, after: TrialResult, shortestSeconds: number, { start }: Goal): boolean {
  const streams = after.streams.filter(isSteady);
  const isFixed = streams.some((it, index) => isClean(it) && !isClean(before.streams[index] ?? it));
  // Two repeats with too short a wait can lose nothing by luck.
  return isFixed || (shortestSeconds > start.preStopSeconds && streams.some(isClean));
}

export function* search(given: Goal, repeats: number): Generator<Candidate[], Conclusion, TrialResult[]> {
  let goal = given;
  const { start } = goal;
  const [before, ample] = (yield [
    { variant: "as-is", about: "The workload as it is.", repeat: SEARCH_REPEATS },
    {
      variant: "ample-grace",
      about: "The same with a long grace period, to see how long it drains.",
      change: { graceSeconds: ampleGraceOf(goal) },
      repeat: 1,
    },
  ]) as [TrialResult, TrialResult];
  function giveUp(outcome: Unconfirmed["outcome"], because: TrialResult): Conclusion {
    return { outcome, before, because };
  }

  if (findingOf(ample, "signal-ignored")) return giveUp("no-fix", ample);
  if (findingOf(before, ...UNFIXABLE)) return giveUp("no-fix", before);
  // With no hook yet, there may have been no time to hold a request. The candidates have one.
  const unmeasured = [before, ample].find((trial) => !isSound(trial) && !trial.untested);
  if (unmeasured) return giveUp("inconclusive", unmeasured);
  const seen = [before, ample].map((trial): Tried => {
    return { trial, waitSeconds: findingOf(trial, "hook-failed") ? 0 : start.preStopSeconds };
  });
  const first = measuresOf(seen, goal);

  const waits = waitsToTry(first, goal);
  const results = yield waits.map((seconds) => ({
    variant: `wait-${seconds}s`,
    about: `A candidate that waits ${seconds} s before it is told to stop.`,
    change: settingFor(seconds, first, goal),
    repeat: SEARCH_REPEATS,
  }));
  let candidates = results.map((trial, index): Tried => ({ trial, waitSeconds: waits[index] ?? 0 }));
  if (!findingOf(before, "hook-failed") && results.some((trial) => findingOf(trial, "hook-failed"))) {
    candidates = candidates.filter(({ trial }) => !findingOf(trial, "hook-failed"));
    goal = { ...goal, start: { ...start, canWait: false } };
  }
  const shortest = shortestOf(candidates);
  const longest = results.at(-1) ?? before;
  if (!shortest) return giveUp(isSound(longest) ? "no-fix" : "inconclusive", longest);
  const shortestSeconds = shortest.waitSeconds;
  if (shortest.trial.verdict === "fail" && !helps(before, shortest.trial, shortestSeconds, goal))
    return giveUp("no-fix", shortest.trial);

  // The candidates load the machine, which lengthens the lag, so only their drain counts.
  const measures = {
    ...measuresOf([...seen, shortest], goal),
    routeLagMs: first.routeLagMs,
    registerLagMs: first.registerLagMs,
  };
  const waitSeconds = shortestSeconds + waitMarginOf(shortestSeconds, first, goal);
  let setting = settingFor(Math.max(waitSeconds, keptWaitOf(shortest.trial, first, goal)), measures, goal);
  for (let count = 1; ; count++) {
    const variant = count === 1 ? "tuned" : "tuned-higher";
    const about = `A wait of ${setting.preStopSeconds} s and a grace period of ${setting.graceSeconds} s, to be confirmed.`;
    const [after] = (yield [{ variant, about, change: setting, repeat: repeats }]) as [TrialResult];
    const confirmed = { setting, shortestSeconds, measures, before, after };
    if (after.verdict === "pass") return { outcome: "fixed", ...confirmed };
    if (!isSound(after)) return giveUp("inconclusive", after);

    const needsGrace = findingOf(after, "sigkill") && !findingOf(ample, "sigkill");
    const needsWait = !waitedEnough(after);
    const addsWait = needsWait && goal.start.canWait;
    if (count < MAX_CONFIRMATIONS && (needsGrace || addsWait)) {
      const higher = settingFor(setting.preStopSeconds + (addsWait ? STEP_SECONDS : 0), measures, goal);
      setting = needsGrace ? { ...higher, graceSeconds: higher.preStopSeconds + ampleGraceOf(goal) } : higher;
      continue;
    }
    if (needsWait || !helps(before, after, shortestSeconds, goal)) return giveUp("no-fix", after);
    return { outcome: "partial", ...confirmed };
  }
}
