import { worstStatusOf, type Change, type Compared, type Comparison, type Status } from "../compare/comparison.js";
import { plainLine } from "../text/plain-text.js";
import { counted, countedByKind } from "../text/quantities.js";
import type { Tone } from "./content/table.js";
import { joinBlocks, notesBlock, painter, type Paint } from "./terminal-text.js";

const WORDS: Record<Status, { text: string; tone?: Tone }> = {
  same: { text: "no worse or better" },
  better: { text: "better", tone: "good" },
  unknown: { text: "CANNOT BE COMPARED", tone: "doubtful" },
  worse: { text: "WORSE", tone: "bad" },
};

const LEAST_URGENT_FIRST = Object.keys(WORDS) as Status[];

/** What matters most comes last, where it is still on the screen when the command ends. */
export function renderComparison({ cluster, trials, claims }: Comparison, options: { color: boolean }): string {
  const paint = painter(options);
  const all = [...trials, ...claims];
  const facts = cluster.map((change) => plainLine(`${change.fact}: ${change.old ?? "none"} → ${change.new ?? "none"}`));
  const changed = LEAST_URGENT_FIRST.flatMap((wanted) =>
    all.filter(({ status, changes }) => status === wanted && changes.length > 0),
  );
  const total =
    [summary(trials, "trial"), summary(claims, "claim")].flat().join(" ") || "Neither run has a trial or a claim.";
  const blocks = [
    cluster.length > 0
      ? notesBlock(paint("The clusters differ", "heading"), facts)
      : ["The clusters have the same versions and settings."],
    ...changed.map((item) => blockOf(item, paint)),
    [paint(total, WORDS[worstStatusOf(all)].tone)],
  ];
  return `${joinBlocks(blocks)}\n`;
}

function blockOf({ id, status, changes }: Compared, paint: Paint): string[] {
  const isAgainstTrend = (change: Change): boolean => change.status === "better" && status !== "better";
  const notes = changes.map((change) => `${change.text}${isAgainstTrend(change) ? " (better)" : ""}`);
  return notesBlock(`${paint(plainLine(id), "heading")} · ${paint(WORDS[status].text, WORDS[status].tone)}`, notes);
}

function summary(items: Compared[], noun: string): string | [] {
  const kinds = LEAST_URGENT_FIRST.toReversed().map((status) => WORDS[status].text);
  const statuses = items.map(({ status }) => WORDS[status].text);
  return items.length > 0 ? `Of ${counted(items.length, noun)}: ${countedByKind(kinds, statuses)}.` : [];
}
