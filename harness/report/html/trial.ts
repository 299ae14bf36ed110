import type { Timeline } from "../../analysis/timeline/timeline.js";
import type { Shutdown, TrialResult } from "../../model/result.js";
import { nameOfStream } from "../../model/streams.js";
import { counted, figure } from "../../text/quantities.js";
import { CAUSE_MEANINGS, causeCounts, describeCauses, type CauseCount } from "../content/cause-notes.js";
import { serverNotes } from "../content/server-notes.js";
import { BUDGET_COLUMNS, MILESTONE_COLUMNS, SHUTDOWN_LEGEND, tightestFirst } from "../content/shutdown-table.js";
import { STREAM_COLUMNS } from "../content/stream-table.js";
import type { Column } from "../content/table.js";
import { closingNotes, lintNotes, lossSummary, openingNotes } from "../content/trial-notes.js";
import type { ChartData } from "../page/data.js";
import { anchorOf } from "./anchor.js";
import { badge } from "./badge.js";
import { findingBlock, patchBlock } from "./fix.js";
import { codeBlock, html, jsonScript, note, table, type Markup } from "./markup.js";

interface SectionOptions {
  name: string;
  isOpen: boolean;
  /** The most shutdowns that it may list. */
  rows: number;
}

const CAUSE_COLUMNS: Column<CauseCount>[] = [
  { title: "Cause", align: "left", text: ({ cause }) => cause },
  { title: "The request…", align: "left", text: ({ cause }) => CAUSE_MEANINGS[cause] },
  { title: "Failed", align: "right", text: ({ count }) => figure(count) },
  { title: "Observed", align: "right", text: ({ observed }) => figure(observed) },
  { title: "Inferred", align: "right", text: ({ inferred }) => figure(inferred) },
];

const SHUTDOWN_COLUMNS: Column<Shutdown>[] = [
  { title: "Pod", align: "left", text: ({ pod }) => pod },
  { title: "Repeat", align: "right", text: ({ repeat }) => String(repeat) },
  ...BUDGET_COLUMNS,
  ...MILESTONE_COLUMNS,
];

export function trialSection(trial: TrialResult, timelines: Timeline[], options: SectionOptions): Markup {
  const { name, isOpen, rows } = options;
  const opening = openingNotes(trial);
  const notice = opening.length > 0 && html`<div class="notice">${opening.map(note)}</div>`;
  const timeline = chart(trial, timelines);
  const findings = trial.findings.map((finding) => findingBlock(finding, trial.findings));
  const wasTested = trial.streams.some(({ sent }) => sent > 0);
  const closingTitle = trial.proof ? "Measured, and what this pass proves" : "Measured";
  return html`<details class="trial" id="${anchorOf(trial.id)}" ${isOpen && "open"}>
    <summary>
      ${badge(trial)}
      <h3>${name}</h3>
      <span class="loss">${lossSummary(trial)}</span> <span class="causes">${describeCauses(trial)}</span>
    </summary>
    ${trial.about && html`<p class="about">${trial.about}</p>`}
    ${trial.verdict === "fail" ? [timeline, notice] : [notice, timeline]}
    ${subsection("Findings", [...serverNotes(trial).map(note), ...findings])}
    ${trial.patch && subsection("Patch", [patchBlock(trial, trial.patch)])}
    ${subsection("In the manifests", lintNotes(trial).map(note))} ${causeTable(causeCounts(trial))}
    ${subsection(closingTitle, closingNotes(trial).map(note))}
    ${trial.shutdowns.length > 0 && shutdownTable(trial.shutdowns, rows)}
    ${wasTested && subsection("Streams", [table("Streams", STREAM_COLUMNS, trial.streams)])}
    <h4>Repeat it</h4>
    ${codeBlock(trial.command)}
  </details>`;
}

function subsection(title: string, parts: Markup[]): Markup | false {
  if (parts.length === 0) return false;
  return html`<h4>${title}</h4>
    ${parts}`;
}

function causeTable(causes: CauseCount[]): Markup | false {
  if (causes.length === 0) return false;
  return html`<h4>Causes</h4>
    ${table("Causes", CAUSE_COLUMNS, causes)}
    <p class="legend">
      Observed: the pod that the request went to is known. Inferred: the cause follows from timing.
    </p>`;
}

function chart(trial: TrialResult, timelines: Timeline[]): Markup | false {
  if (timelines.length === 0) return false;
  const data: ChartData = { streams: trial.streams.map(nameOfStream), timelines };
  const all = trial.byRepeat.filter(({ sent }) => sent > 0).length;
  const leftOut = `The timeline has the ${figure(timelines.length)} of ${counted(all, "repeat")} that lost most. The counts are of all.`;
  return html`<figure class="timeline">${jsonScript(data)}<noscript>The timeline needs JavaScript.</noscript></figure>
    ${timelines.length < all && html`<p class="legend">${leftOut}</p>`}`;
}

function shutdownTable(shutdowns: Shutdown[], rows: number): Markup {
  const tightest = new Set(tightestFirst(shutdowns).slice(0, rows));
  const shown = shutdowns.filter((shutdown) => tightest.has(shutdown));
  const leftOut = `These are the ${figure(rows)} of ${figure(shutdowns.length)} with the least slack; result.json has all.`;
  return html`<h4>Each pod's shutdown</h4>
    <div class="shutdowns">${table("Shutdowns", SHUTDOWN_COLUMNS, shown)}</div>
    <p class="legend">${SHUTDOWN_LEGEND} ${shutdowns.length > rows && leftOut}</p>`;
}
