import { egressNotes } from "../manifests/egress/destinations.js";
import type { Change, TrialResult } from "../model/result.js";
import { nameOfStream } from "../model/streams.js";
import { alignedLines, type Alignment } from "../text/columns.js";
import { plainLine, plainText, quotedLines } from "../text/plain-text.js";
import { counted, duration, figure } from "../text/quantities.js";
import type { TuneResult } from "../tune/result.js";
import type { Setting } from "../tune/setting.js";
import { describeGateway } from "./content/gateway-notes.js";
import { lagNotes } from "./content/lag.js";
import { proofNotes } from "./content/proof-notes.js";
import { serverNotes } from "./content/server-notes.js";
import type { Tone } from "./content/table.js";
import { describeLint, findingNotes, lossSummary } from "./content/trial-notes.js";
import { joinBlocks, notesBlock, painter, type Paint } from "./terminal-text.js";

const TONES: Record<TuneResult["outcome"], Tone> = {
  fixed: "good",
  partial: "doubtful",
  "no-fix": "bad",
  inconclusive: "doubtful",
};

const TRIAL_TITLES = ["Trial", "Grace", "Repeats", "Verdict", ""];

function table(rows: string[][], alignments: Alignment[], paint: Paint): string[] {
  const cells = rows.map((row) => row.map(plainLine));
  return alignedLines(cells, alignments).map((line, index) => (index === 0 ? paint(line, "heading") : line));
}

/** The answer comes last, where it is still on the screen. `usage` says how to apply the patch. */
export function renderTune(result: TuneResult, usage: string[], options: { color: boolean }): string {
  const paint = painter(options);
  const { trials, remaining, patch } = result;
  const [before, after] = [result.before, result.after].map((id) => trials.find((trial) => trial.id === id));
  const section = (title: string, notes: string[]): string[] =>
    notes.length > 0 ? notesBlock(paint(title, "heading"), notes) : [];
  const toChange = remaining.flatMap((finding) => findingNotes(finding, remaining));
  // Lint's other rules advise a hook or a grace period, and tune has just tried those.
  const pid1 = before?.workload?.lint.filter(({ id }) => id === "shell-as-pid1").map(describeLint) ?? [];
  const blocks = [
    table([TRIAL_TITLES, ...trials.map(trialRow)], ["left", "right", "right", "left", "left"], paint),
    section("Measured", [...measuredNotes(result), ...(before?.gateway ? [describeGateway(before.gateway)] : [])]),
    result.paths.length > 0 ? table(comparisonOf(result), ["left", "right", "right"], paint) : [],
    section("What the pass proves", after?.proof ? [...proofNotes(after), ...after.warnings] : []),
    section("What it holds for", [
      ...(after ? result.notes : lagNotes(trials)),
      ...egressNotes(trials[0]?.workload?.notes),
    ]),
    section(
      "What has to change",
      toChange.length > 0 ? [...(before ? serverNotes(before) : []), ...toChange, ...pid1] : [],
    ),
    section("The server", toChange.length === 0 && before ? ownFixNotes(before) : []),
    patch === null ? [] : [paint("The patch", "heading"), plainText(patch).trimEnd()],
    usage.map(plainLine),
    quotedLines(result.reason, "").map((line) => paint(line, TONES[result.outcome])),
  ];
  return `${joinBlocks(blocks)}\n`;
}

/** A wait and a grace period are all that `tune` sets, and a known server may need more. */
function ownFixNotes(before: TrialResult): string[] {
  const isOfTune = ({ code }: Change): boolean => /^(lifecycle: \{ preStop: \{ sleep|terminationGrace)/.test(code);
  const own = before.server && before.findings.find(({ changes = [] }) => !changes.every(isOfTune));
  return [...serverNotes(before), ...(own ? [`Its own fix goes beyond what tune sets. ${own.fix}`] : [])];
}

function trialRow(trial: TrialResult): string[] {
  const { variant, config, repeats, verdict } = trial;
  return [variant, `${config.graceSeconds}s`, figure(repeats), verdict.toUpperCase(), lossSummary(trial)];
}

function measuredNotes({ measured, margins, recommendation }: TuneResult): string[] {
  if (!measured || !margins || !recommendation) return [];
  const drain = measured.drainMs === null ? "never ended before SIGKILL" : `took up to ${duration(measured.drainMs)}`;
  return [
    `Routes to a deleted pod stood for up to ${duration(measured.routeLagMs)}. Its drain ${drain}.`,
    `Margins: ${margins.preStopSeconds} s on top of the shortest wait that was enough (${recommendation.preStopSeconds - margins.preStopSeconds} s), ` +
      `and ${margins.graceSeconds} s of the grace period to spare.`,
  ];
}

function comparisonOf({ current, recommendation, paths }: TuneResult): string[][] {
  const setting = (title: string, key: keyof Setting): string[][] =>
    recommendation?.[key] === undefined ? [] : [[title, `${current[key]} s`, `${recommendation[key]} s`]];
  const lost = (counts: { sent: number; lost: number } | null): string =>
    counts ? `${figure(counts.lost)} of ${counted(counts.sent, "request")} lost` : "";
  return [
    ["", "Before", recommendation ? "After" : ""],
    ...setting("wait in preStop", "preStopSeconds"),
    ...setting("grace period", "graceSeconds"),
    ...setting("minReadySeconds", "minReadySeconds"),
    ...paths.map((path) => [nameOfStream(path), lost(path.before), lost(path.after)]),
  ];
}
