/** The distinct fixes of a run. Trials often have the same fix, apart from the hook and the grace period that it sets. */
import { groupBy, largest } from "../../basics/tally.js";
import type { Finding, TrialResult } from "../../model/result.js";

export interface SharedFix {
  advice: string;
  /** The code that all of `trials` need. */
  lines: string[];
  trials: TrialResult[];
  /** The finding of the first of `trials`. */
  finding: Finding;
  /** The code that only some of them need. */
  extras: { lines: string[]; trials: TrialResult[] }[];
}

interface OwnFix extends Pick<SharedFix, "advice" | "lines" | "finding"> {
  trial: TrialResult;
}

const GRACE = /(?<=^terminationGracePeriodSeconds: )\d+/;
const WAIT = /^lifecycle: \{ preStop: \{ sleep: |^# Have the preStop hook wait /;
const isTiming = (line: string): boolean => GRACE.test(line) || WAIT.test(line);

/** A trial is told its own code and its own hook. Only its grace period can be raised, which takes nothing from it. */
export function sharedFixesOf(trials: readonly TrialResult[]): SharedFix[] {
  const keyOf = ({ advice, lines, trial }: OwnFix): string =>
    JSON.stringify([advice.replace(/[.:]$/, ""), lines.filter((line) => !isTiming(line)), trial.server?.id]);
  return [...groupBy(trials.flatMap(fixesOf), keyOf).values()].map((alike) => merged(withLongestGrace(alike)));
}

function fixesOf(trial: TrialResult): OwnFix[] {
  const fixes = [...groupBy(trial.findings, ({ fix }) => fix)].map(([fix, [finding]]) => {
    const [advice = "", ...lines] = fix.trimEnd().split("\n");
    return { advice, lines, trial, finding: finding as Finding };
  });
  // The fix for late routes is to wait, which the trial's other fixes often include.
  const onlyWaits = ({ finding, lines }: OwnFix): boolean =>
    finding.id === "routed-after-close" && lines.length > 0 && lines.every(isTiming);
  const includes = (other: OwnFix, { lines }: OwnFix): boolean =>
    !onlyWaits(other) && lines.every((line) => other.lines.includes(line));
  return fixes.filter((fix) => !(onlyWaits(fix) && fixes.some((other) => includes(other, fix))));
}

/** Each scenario is another workload, and so keeps a grace period of its own. */
function withLongestGrace(fixes: OwnFix[]): OwnFix[] {
  return fixes.map((fix) => {
    const lines = fixes.filter(({ trial }) => trial.scenario === fix.trial.scenario).flatMap((it) => it.lines);
    const seconds = largest(lines.map((line) => Number(GRACE.exec(line)?.[0] ?? 0)));
    return { ...fix, lines: fix.lines.map((line) => line.replace(GRACE, String(seconds))) };
  });
}

function merged(fixes: OwnFix[]): SharedFix {
  const { advice, lines, finding } = fixes[0] as OwnFix;
  const trialsOf = (some: OwnFix[]): TrialResult[] => [...new Set(some.map(({ trial }) => trial))];
  const isCommon = (line: string): boolean => fixes.every((fix) => fix.lines.includes(line));
  const restOf = (fix: OwnFix): string => fix.lines.filter((line) => !isCommon(line)).join("\n");
  const extras = [...groupBy(fixes, restOf)].flatMap(([rest, own]) =>
    rest === "" ? [] : { lines: rest.split("\n"), trials: trialsOf(own) },
  );
  const common = lines.filter(isCommon);
  return {
    advice: common.length > 0 ? advice : advice.replace(/:$/, "."),
    lines: common,
    trials: trialsOf(fixes),
    finding,
    extras,
  };
}
