import type { TrialResult } from "../../model/result.js";
import { VERDICT_TONES, type Tone } from "../content/table.js";
import { html, type Markup } from "./markup.js";

export const SIGNS: Record<Tone, string> = { good: "✓", bad: "✕", doubtful: "?" };

/** A verdict, which stands out where it was not the expected one. */
export function badge({ verdict, outcome }: TrialResult): Markup {
  const remark =
    outcome === "unexpected" ? "unexpected" : outcome === "inconclusive" && verdict === "fail" && "unconfirmed";
  return html`<span class="badge ${VERDICT_TONES[verdict]} ${outcome}"
    ><span aria-hidden="true">${SIGNS[VERDICT_TONES[verdict]]}</span>
    ${verdict.toUpperCase()}${remark && html` <small>${remark}</small>`}</span
  >`;
}
