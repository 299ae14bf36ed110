/** The first screen for one service of the user's: its verdict, its cause and its patch. */
import { groupBy } from "../../basics/tally.js";
import { isUpgrade } from "../../model/disruptions.js";
import { lossesOf } from "../../model/losses.js";
import type { RunResult, TrialResult, Verdict } from "../../model/result.js";
import { counted, figure } from "../../text/quantities.js";
import { proofLimits } from "../content/proof-notes.js";
import { nounOf } from "../content/protocol-notes.js";
import { leftOutNotes } from "../content/run-notes.js";
import { VERDICT_TONES } from "../content/table.js";
import { urgencyOf } from "../content/trial-notes.js";
import { causeOf, distinctFixes, findingNote, panel, rootOf, serverLines } from "./cause.js";
import { fixBlock, patchBlock } from "./fix.js";
import { headline, type Headline } from "./headline.js";
import { html, note, type Markup } from "./markup.js";
import { matrix } from "./matrix.js";

const GRAVITY: Record<Verdict, number> = { pass: 0, inconclusive: 1, fail: 2 };
const VERBS: Record<Verdict, string> = { pass: "passes", fail: "fails", inconclusive: "is inconclusive" };

/** One workload in one variant, or as it is and patched. */
export function isOneService({ trials, claims }: RunResult): boolean {
  const variants = [...new Set(trials.map(({ variant }) => variant))];
  return (
    claims.length === 0 &&
    new Set(trials.map(({ scenario }) => scenario)).size === 1 &&
    trials.every(({ config }) => config.app === "user") &&
    (variants.length === 1 || variants.join() === "as-is,patched")
  );
}

/** The trial that decides the verdict of one variant. */
const worstOf = (trials: TrialResult[]): TrialResult =>
  trials.toSorted((a, b) => GRAVITY[b.verdict] - GRAVITY[a.verdict] || urgencyOf(b) - urgencyOf(a))[0] as TrialResult;

/** Such as `fails: 7 of 1,029 requests lost`. */
function verdictOf(trials: TrialResult[]): string {
  const worst = worstOf(trials);
  const { sent, lost } = lossesOf(trials.flatMap(({ streams }) => streams));
  const verb = VERBS[worst.verdict];
  if (sent === 0) return verb;
  const all = counted(sent, nounOf(worst));
  return lost === 0 && worst.verdict === "fail"
    ? `${verb}, though it lost none of ${all}`
    : `${verb}: ${figure(lost)} of ${all} lost`;
}

function headlineOf({ complete }: RunResult, tested: TrialResult[], asIs: TrialResult[] | undefined): Headline {
  const { workload, scenario, verdict, commandExitCode } = worstOf(tested);
  const isUnexpected = tested.some(({ outcome }) => outcome === "unexpected");
  const remarks = [
    asIs && `As it is, it ${verdictOf(asIs)}.`,
    commandExitCode && `The command failed: it exited with ${commandExitCode}.`,
    verdict === "fail" && !isUnexpected && "That was expected.",
    !commandExitCode && verdict === "pass" && isUnexpected && "It was expected to fail.",
  ];
  const subject = `${complete ? "" : "Incomplete run. "}${asIs ? "With the patch, " : ""}${workload?.name ?? scenario}`;
  return {
    text: `${subject} ${verdictOf(tested)}.`,
    tone: isUnexpected ? "bad" : !complete && verdict === "pass" ? "doubtful" : VERDICT_TONES[verdict],
    remark: remarks.filter(Boolean).join(" "),
  };
}

/** The trials of a variant share their patch, so its test takes in their disruptions. An upgrade needs other flags. */
function sharedPatch(tested: TrialResult[]): Markup | false {
  const [first, ...others] = tested.filter(({ patch }) => patch);
  if (!first?.patch) return false;
  const more = others.flatMap(({ disruption }) => (isUpgrade(disruption) ? [] : `--disruption ${disruption}`));
  return patchBlock({ ...first, command: [first.command, ...more].join(" ") }, first.patch);
}

/** The patch if there is one, and what the findings of all the trials ask for. */
function remedies(worst: TrialResult, tested: TrialResult[]): (Markup | false)[] {
  const findings = [worst, ...tested].flatMap((trial) => trial.findings);
  const fixes = distinctFixes(findings).map(fixBlock);
  const kinds = [...groupBy(findings, ({ id }) => id).values()].flatMap(([first]) => first ?? []);
  const others = kinds.filter((finding) => worst.verdict !== "fail" || finding !== rootOf(worst));
  const [patch, alsoFound] = [sharedPatch(tested), panel("rest", "Also found", others.map(findingNote))];
  if (!patch) return [panel("remedy", "What to change", fixes), alsoFound];
  if (tested.some((trial) => trial.patch?.isEnough))
    return [panel("remedy", "Patch", [patch]), alsoFound, panel("rest", "What the patch does", fixes)];
  return [panel("remedy", "Patch", [patch]), panel("rest", "Every change that it needs", fixes), alsoFound];
}

function panelsOf(tested: TrialResult[], asIs: TrialResult | undefined): (Markup | false)[] {
  const worst = worstOf(tested);
  const distinct = (notesOf: (trial: TrialResult) => string[]): Markup[] =>
    [...new Set(tested.flatMap(notesOf))].map(note);
  if (worst.verdict === "fail") {
    const title = tested.length > 1 ? `Cause, under ${worst.disruption}` : "Cause";
    return [panel("cause", title, causeOf(worst)), ...remedies(worst, tested)];
  }
  if (worst.verdict === "inconclusive") {
    const reasons = distinct(({ inconclusiveReasons }) => inconclusiveReasons);
    return [panel("cause", "Why it is inconclusive", [...reasons, ...serverLines(worst)]), ...remedies(worst, tested)];
  }
  const proof = [...distinct(({ warnings }) => warnings.map((text) => `Warning: ${text}`)), ...distinct(proofLimits)];
  if (asIs?.verdict !== "fail") return [panel("cause", "What this pass proves", [...proof, ...serverLines(worst)])];
  return [panel("cause", "Cause, as it is", causeOf(asIs)), panel("remedy", "What the patch's pass proves", proof)];
}

export function serviceAnswer(result: RunResult): Markup {
  const [first = [], patched] = groupBy(result.trials, ({ variant }) => variant).values();
  const [tested, asIs] = patched ? [patched, first] : [first];
  return html`${headline(result, headlineOf(result, tested, asIs))} ${matrix(result.trials)}
    ${leftOutNotes(result).map((text) => html`<p class="legend">${text}</p>`)}
    <div class="answer">${panelsOf(tested, asIs && worstOf(asIs))}</div>`;
}
