import { gravestOf, type Compared, type Comparison, type Status } from "../compare/comparison.js";
import { countBy } from "../tally.js";
import { plainLine, quotedLines } from "../text/plain-text.js";
import { counted, figure } from "../text/quantities.js";
import type { Tone } from "./content/table.js";
import { painter } from "./paint.js";

const WORDS: Record<Status, { text: string; tone?: Tone }> = {
  same: { text: "no worse or better" },
  better: { text: "better", tone: "good" },
  unknown: { text: "CANNOT BE COMPARED", tone: "doubtful" },
  worse: { text: "WORSE", tone: "bad" },
};

const LEAST_URGENT_FIRST = Object.keys(WORDS) as Status[];

/** For a terminal, so what matters most comes last. */
export function renderComparison({ cluster, trials, claims }: Comparison, options: { color: boolean }): string {
  const paint = painter(options);
  const all = [...trials, ...claims];
  const clusterLines = cluster.map(
    (change) => `  ${plainLine(`${change.fact}: ${change.old ?? "none"} → ${change.new ?? "none"}`)}`,
  );
  const block = ({ id, status, changes }: Compared): string[] => [
    `${paint(plainLine(id), "heading")} · ${paint(WORDS[status].text, WORDS[status].tone)}`,
    ...changes.flatMap((change) => {
      const isAgainstTrend = change.status === "better" && status !== "better";
      return quotedLines(`${change.text}${isAgainstTrend ? " (better)" : ""}`, "  ");
    }),
  ];
  const changed = LEAST_URGENT_FIRST.flatMap((wanted) =>
    all.filter(({ status, changes }) => status === wanted && changes.length > 0),
  );
  const total =
    [summary(trials, "trial"), summary(claims, "claim")].flat().join(" ") || "Neither run has a trial or a claim.";
  const blocks = [
    cluster.length > 0
      ? [paint("The clusters differ", "heading"), ...clusterLines]
      : ["The clusters have the same versions and settings."],
    ...changed.map(block),
    [paint(total, WORDS[gravestOf(all)].tone)],
  ];
  return `${blocks.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

function summary(items: Compared[], noun: string): string | [] {
  const counts = countBy(items, ({ status }) => status);
  const parts = LEAST_URGENT_FIRST.toReversed().flatMap((status) =>
    counts[status] ? `${figure(counts[status])} ${WORDS[status].text}` : [],
  );
  return items.length > 0 ? `Of ${counted(items.length, noun)}: ${parts.join(", ")}.` : [];
}
