import { groupBy } from "../../basics/tally.js";
import type { TrialResult } from "../../model/result.js";
import { linesOfNote } from "../../text/plain-text.js";
import { variantOf } from "../content/matrix-table.js";
import { patchNotes, serverNotes } from "../content/server-notes.js";
import { urgencyOf } from "../content/trial-notes.js";
import { noteLines, wrappedLines, type Paint } from "../terminal-text.js";
import { sharedFixesOf, type SharedFix } from "./fixes.js";
import { namesOf, sharedNotes } from "./names.js";

/** Each distinct fix once, with its trials. Those for what did not end as expected come first. */
export function fixBlock(trials: readonly TrialResult[], paint: Paint): string[] {
  const urgency = (fix: SharedFix): number => Math.max(...fix.trials.map(urgencyOf));
  const fixes = sharedFixesOf(trials).sort((a, b) => urgency(b) - urgency(a));
  const named = fixes.flatMap((fix) => fix.trials);
  const hint = new Set(named).size < named.length ? " (a trial needs each one that names it)" : "";
  const titled = (title: string, fix: SharedFix, indent: string): string[] => [
    ...wrappedLines(`${title} ${namesOf(fix.trials, trials)}:`, "").map((line) => paint(line, "heading")),
    ...fixNotes(fix, trials).flatMap((note) => noteLines(note, indent)),
  ];
  if (fixes.length < 2) return fixes.flatMap((fix) => titled("Fix for", fix, "  "));
  return [paint("Fixes", "heading") + hint, ...fixes.flatMap((fix, index) => titled(`${index + 1}. For`, fix, "   "))];
}

function fixNotes(fix: SharedFix, all: readonly TrialResult[]): string[] {
  const { advice, lines, trials, extras } = fix;
  return [
    ...causeNotes(fix),
    ...sharedNotes(trials, all, serverNotes),
    [advice, ...lines].join("\n"),
    ...extras.map((extra) => [`Only for ${namesOf(extra.trials, all)}:`, ...extra.lines].join("\n")),
  ];
}

/** An expected failure has no block of its own, so that of one user's workload has its cause beside its fix. */
function causeNotes({ trials, finding }: SharedFix): string[] {
  const isUntold = trials.every(
    ({ workload, verdict, outcome }) => workload && verdict === "fail" && outcome === "expected",
  );
  return isUntold && new Set(trials.map(variantOf)).size === 1
    ? linesOfNote(`Cause: ${finding.message}`).slice(0, 1)
    : [];
}

/** Each distinct patch, with the command that tries it. An expected failure needs none if another variant has passed. */
export function patchBlock(trials: readonly TrialResult[], folder: string | undefined): string[] {
  const isMended = ({ outcome, scenario, disruption }: TrialResult): boolean =>
    outcome === "expected" &&
    trials.some((it) => it.verdict === "pass" && it.scenario === scenario && it.disruption === disruption);
  const flagOf = ({ disruption }: TrialResult): string => ` --disruption ${disruption}`;
  const keyOf = (trial: TrialResult): string =>
    JSON.stringify([
      variantOf(trial),
      trial.patch?.text,
      trial.patch?.isEnough,
      trial.command.replace(flagOf(trial), ""),
    ]);
  const patched = trials.filter((trial) => trial.patch && !isMended(trial));
  const groups = [...groupBy(patched, keyOf).values()];
  return groups.flatMap((own) => {
    const first = own[0] as TrialResult;
    const command = first.command.replace(flagOf(first), own.map(flagOf).join(""));
    const [text = "", ...step] = patchNotes({ ...first, command }, folder).flatMap(linesOfNote);
    const title = groups.length > 1 ? `Patch for ${namesOf(own, trials)}:` : "Patch:";
    // With no bar before it, the command can be pasted.
    return [
      ...wrappedLines(
        text.replace("Patch:", () => title),
        "",
      ),
      `  ${step.join(" ")}`,
    ];
  });
}
