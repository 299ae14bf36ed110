import type { TrialResult, Verdict } from "../../analysis/result.js";
import { VERDICT_TONES } from "../content/summary-table.js";
import { html, type Markup } from "./markup.js";

const SIGNS: Record<Verdict, string> = { pass: "✓", fail: "✕", inconclusive: "?" };

export const anchorOf = (trial: TrialResult, trials: readonly TrialResult[]): string =>
  `trial-${trials.indexOf(trial) + 1}`;

/** A verdict, which stands out where it was not the expected one. */
export function badge({ verdict, outcome }: TrialResult): Markup {
  const remark =
    outcome === "unexpected" ? "unexpected" : outcome === "inconclusive" && verdict === "fail" && "unconfirmed";
  return html`<span class="badge ${VERDICT_TONES[verdict]} ${outcome}"
    ><span aria-hidden="true">${SIGNS[verdict]}</span>
    ${verdict.toUpperCase()}${remark && html` <small>${remark}</small>`}</span
  >`;
}
