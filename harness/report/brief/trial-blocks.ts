/** What the brief report says of trials besides their fixes: why they surprised, and what limits their verdicts. */
import type { TrialResult } from "../../model/result.js";
import { linesOfNote, plainLine } from "../../text/plain-text.js";
import { describeCauses } from "../content/cause-notes.js";
import { gatewayNotes } from "../content/gateway-notes.js";
import { proofLimits } from "../content/proof-notes.js";
import { protocolNotes } from "../content/protocol-notes.js";
import { doubtNotes, namerOf, openingNotes, titleOf, urgencyOf } from "../content/trial-notes.js";
import { trialHeading } from "../terminal-heading.js";
import { noteLines, notesBlock, wrappedLines, type Paint } from "../terminal-text.js";
import { namesOf, sharedNotes } from "./names.js";

const isExpected = ({ outcome }: TrialResult): boolean => outcome === "expected";

const findingNotes = ({ findings }: TrialResult): string[] => findings.map((it) => `${titleOf(it)}: ${it.message}`);

// The run's own notes name each lag once.
const limitsOf = (trial: TrialResult): string[] => openingNotes({ ...trial, injectedLag: undefined });

/** A block for each trial that did not end as expected, and for each expected failure that has more to it. */
export function surpriseBlocks(trials: readonly TrialResult[], paint: Paint): string[][] {
  const nameOf = namerOf(trials);
  return trials
    .toSorted((a, b) => urgencyOf(a) - urgencyOf(b))
    .map((trial) => {
      const notes = surpriseNotes(trial);
      return notes.length > 0 ? notesBlock(trialHeading(trial, nameOf(trial), paint), notes) : [];
    });
}

function surpriseNotes(trial: TrialResult): string[] {
  if (isExpected(trial)) return trial.verdict === "pass" ? [] : limitsOf(trial);
  const causes = describeCauses(trial);
  return [
    ...limitsOf(trial),
    ...(causes ? [`Causes: ${causes}.`] : []),
    ...findingNotes(trial),
    ...protocolNotes(trial),
    ...gatewayNotes(trial),
    ...doubtNotes(trial),
  ];
}

/** A failure stands whatever evidence is missing, so those that were expected are only named. */
export function doubtLines(trials: readonly TrialResult[]): string[] {
  const some = trials.filter((trial) => isExpected(trial) && trial.verdict === "fail" && doubtNotes(trial).length > 0);
  if (some.length === 0) return [];
  const names = namesOf(some, trials);
  return noteLines(`These failed as expected, but had an overload or lack some evidence: ${names}.`, "");
}

/** What lint finds in the workloads that did not end as expected, unless a measured fix already covers it. */
export function lintBlock(trials: readonly TrialResult[], paint: Paint): string[] {
  const some = trials.filter((trial) => !isExpected(trial));
  const notes = sharedNotes(some, trials, ({ workload, findings }) =>
    (workload?.lint ?? [])
      .filter(({ id, fix }) => !findings.some((it) => it.fix.includes(id === "no-prestop" ? "preStop: " : fix)))
      .map(
        ({ id, severity, file, line, message, fix }) =>
          `${plainLine(`${id} (${severity}) at ${file}:${line}: ${message}`)}\nFix: ${plainLine(fix)}`,
      ),
  );
  return notes.length > 0 ? notesBlock(paint("Lint also finds", "heading"), notes.flatMap(linesOfNote)) : [];
}

export function passBlock(trials: readonly TrialResult[], paint: Paint): string[] {
  const passes = trials.filter(({ verdict }) => verdict === "pass");
  if (passes.length === 0) return [];
  const notes = sharedNotes(passes, trials, (trial) => [
    ...proofLimits(trial),
    ...(isExpected(trial) ? [...limitsOf(trial), ...findingNotes(trial), ...doubtNotes(trial)] : []),
    ...workloadLimits(trial),
  ]);
  const title = passes.length === 1 ? "What the pass proves" : "What the passes prove";
  // The table shows the same, where there are too many to name on a line.
  const named = wrappedLines(`${title}: ${namesOf(passes, trials)}`, "");
  return notesBlock(paint(named.length === 1 ? (named[0] as string) : title, "heading"), notes);
}

/** What was requested, what the copy left out or changed, and what lint finds all the same. */
function workloadLimits({ workload }: TrialResult): string[] {
  if (!workload) return [];
  const rules = [...new Set(workload.lint.map(({ id }) => id))];
  return [
    ...workload.notes.filter((note) => !note.startsWith("Under test: ")).map((note) => `${note}.`),
    ...(rules.length > 0 ? [`Lint still finds: ${rules.join(", ")}.`] : []),
  ];
}
