import type { RunResult } from "../../model/result.js";
import { counted } from "../../text/quantities.js";
import { endingNote, totals } from "../content/run-notes.js";
import type { Tone } from "../content/table.js";
import { SIGNS } from "./badge.js";
import { html, note, prose, type Markup } from "./markup.js";

export interface Headline {
  text: string;
  /** With none, it has no colour and no sign. */
  tone?: Tone;
  remark?: string;
}

/** The page's first words, and why the run is incomplete if it is. */
export function headline(result: RunResult, { text, tone, remark }: Headline): Markup {
  const ending = endingNote(result);
  return html`<p class="verdict ${tone}">
      ${tone && html`<span aria-hidden="true">${SIGNS[tone]}</span>`} ${prose(text)}
      ${remark && html`<small>${remark}</small>`}
    </p>
    ${ending && html`<div class="notice">${note(ending)}</div>`}`;
}

/** A tick would say that nothing was lost, so a run with expected failures gets none. */
export function runHeadline(result: RunResult): Markup {
  const { text, tone } = totals({ ...result, leftOut: undefined, unchanged: undefined });
  const failed = result.trials.filter(({ verdict, outcome }) => verdict === "fail" && outcome === "expected");
  const meant = failed.filter(({ expected }) => expected === "fail").length;
  const trialsWere = (count: number): string => counted(count, "trial was", "trials were");
  const { leftOut = [], unchanged } = result;
  const remarks = [
    meant > 0 && `${trialsWere(meant)} meant to fail, to show what goes wrong.`,
    meant < failed.length && `${trialsWere(failed.length - meant)} allowed to fail.`,
    leftOut.length > 0 && `Left out, and so untested: ${leftOut.map(({ id }) => id).join(", ")}.`,
    unchanged && `${counted(unchanged.services.length, "service")} had no change.`,
  ];
  const remark = remarks.filter(Boolean).join(" ");
  return headline(result, { text, tone: tone === "good" && failed.length > 0 ? undefined : tone, remark });
}
