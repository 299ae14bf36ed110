import { escapeUTF8 } from "entities";
import { outcomeOfAnswer } from "../analysis/outcome.js";
import { groupBy } from "../basics/tally.js";
import { egressNotes } from "../manifests/egress/destinations.js";
import type { ClaimResult, Outcome, RunResult, TrialResult } from "../model/result.js";
import { plainLine, plainText, quotedLines } from "../text/plain-text.js";
import { answerInWords, claimNotes } from "./content/claim-notes.js";
import { endingNote } from "./content/run-notes.js";
import { lossSummary, trialNotes } from "./content/trial-notes.js";

interface Case {
  suite: string;
  name: string;
  outcome: Outcome | "left-out";
  summary: string;
  notes: string[];
  durationMs?: number;
}

const ELEMENTS: Record<Case["outcome"], string> = {
  expected: "system-out",
  unexpected: "failure",
  inconclusive: "error",
  "left-out": "skipped",
};

/** An expected failure is green. An inconclusive case is an error, because no CI shows an error as green. */
export function renderJunit(result: RunResult): string {
  const ending = endingNote(result);
  const cases = [...result.trials.map(trialCase), ...result.claims.map(claimCase)];
  for (const { scenario, variant, disruption, reason } of result.leftOut ?? [])
    cases.push({ suite: scenario, name: `${variant}/${disruption}`, outcome: "left-out", summary: reason, notes: [] });
  if (result.answer) cases.push(runCase("tune has a fix", outcomeOfAnswer(result.answer), result.answer.reason));
  if (ending !== undefined) cases.push(runCase("the run ends", "inconclusive", ending));
  const timestamp = result.startedAt.slice(0, 19);
  const suites = [...groupBy(cases, ({ suite }) => suite)].flatMap(([name, own]) => [
    `  <testsuite${attributes({ name, ...countsOf(own), time: secondsOf(own), timestamp })}>`,
    ...own.flatMap(caseLines),
    "  </testsuite>",
  ]);
  const root = attributes({ name: "drainlab", ...countsOf(cases), time: (result.durationMs ?? 0) / 1000 });
  return ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites${root}>`, ...suites, "</testsuites>", ""].join("\n");
}

function runCase(name: string, outcome: Outcome, summary: string): Case {
  return { suite: "drainlab", name, outcome, summary, notes: [summary] };
}

function trialCase(trial: TrialResult): Case {
  const { scenario, variant, disruption, verdict, expected, outcome } = trial;
  const summary = `${verdict.toUpperCase()}, expected ${expected}: ${lossSummary(trial)}`;
  const pid1 = trial.pid1 ? [`PID 1: ${plainLine(trial.pid1)}`] : [];
  const notes = [
    summary,
    ...trialNotes(trial),
    ...pid1,
    ...egressNotes(trial.workload?.notes),
    `Repeat it: ${trial.command}`,
  ];
  return { suite: scenario, name: `${variant}/${disruption}`, outcome, summary, notes, durationMs: trial.durationMs };
}

function claimCase(claim: ClaimResult): Case {
  const summary = `${answerInWords(claim)}, expected ${claim.expected}`;
  const { id, outcome, durationMs } = claim;
  return { suite: "claims", name: id, outcome, summary, notes: [summary, ...claimNotes(claim)], durationMs };
}

function countsOf(cases: Case[]): Record<string, number> {
  const count = (wanted: Outcome): number => cases.filter(({ outcome }) => outcome === wanted).length;
  return { tests: cases.length, failures: count("unexpected"), errors: count("inconclusive") };
}

const secondsOf = (cases: Case[]): number => cases.reduce((sum, { durationMs = 0 }) => sum + durationMs, 0) / 1000;

function caseLines(testCase: Case): string[] {
  const { suite, name, outcome, summary, notes } = testCase;
  const element = ELEMENTS[outcome];
  const own = outcome === "expected" ? "" : attributes({ type: outcome, message: summary });
  const text = escapeUTF8(plainText(notes.flatMap((note) => quotedLines(note, "")).join("\n")));
  return [
    `    <testcase${attributes({ classname: suite, name, time: secondsOf([testCase]) })}>`,
    `      <${element}${own}>${text}</${element}>`,
    "    </testcase>",
  ];
}

function attributes(values: Record<string, string | number>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escapeUTF8(plainLine(String(value)))}"`)
    .join("");
}
