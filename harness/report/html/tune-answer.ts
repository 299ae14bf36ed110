/** The first screen of `tune`: its conclusion and its patch, and then what it tried. */
import { outcomeOfAnswer } from "../../analysis/outcome.js";
import type { RunResult } from "../../model/result.js";
import type { TuneAnswer } from "../../model/run-facts.js";
import { REDACTED } from "../../secrets/redact.js";
import { plainLine } from "../../text/plain-text.js";
import { OUTCOME_TONES } from "../content/table.js";
import { lossSummary } from "../content/trial-notes.js";
import { causeOf, distinctFixes, panel } from "./cause.js";
import { fixBlock } from "./fix.js";
import { headline } from "./headline.js";
import { codeBlock, html, paragraph, type Markup } from "./markup.js";
import { matrix, MATRIX_LEGEND } from "./matrix.js";

const USAGE = "List it under `patches:` in your kustomization.yaml, or copy its changes into your manifests.";
const HAS_SECRET = "A secret in your hook is redacted here. tune printed where it wrote the whole patch.";

function patchPanel(patch: string): Markup | false {
  const isWhole = !patch.includes(REDACTED);
  const label = isWhole ? html`<code>patch.yaml</code>, in the run's folder` : HAS_SECRET;
  return panel("remedy", "Patch", [
    html`<div class="patch">${codeBlock(patch.trimEnd(), label)}</div>`,
    paragraph(USAGE),
  ]);
}

export function tuneAnswer(result: RunResult, answer: TuneAnswer): Markup {
  const { trials } = result;
  const [asIs, last] = [trials[0], trials.at(-1)];
  const outcome = outcomeOfAnswer(answer);
  // Where no setting is enough, the last trial shows what is left.
  const failed = outcome === "unexpected" ? last : asIs;
  const remark = asIs && `As it is: ${lossSummary(asIs)}.`;
  const panels = [
    failed?.verdict === "fail" && panel("cause", failed === asIs ? "Cause, as it is" : "What is left", causeOf(failed)),
    answer.patch !== undefined && patchPanel(answer.patch),
    outcome === "unexpected" &&
      panel(answer.patch ? "rest" : "remedy", "What to change", distinctFixes(last?.findings ?? []).map(fixBlock)),
  ];
  return html`${headline(result, { text: plainLine(answer.reason), tone: OUTCOME_TONES[outcome], remark })}
    <div class="answer">${panels}</div>
    <h2>What tune tried</h2>
    ${matrix(trials)} ${MATRIX_LEGEND}`;
}
