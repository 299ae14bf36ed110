import stringWidth from "string-width";

export type Alignment = "left" | "right";

/** Pads each cell to the width that its column takes on a terminal. */
export function alignColumns(rows: readonly string[][], alignments: readonly Alignment[]): string[][] {
  const widths = alignments.map((_, column) => Math.max(0, ...rows.map((row) => stringWidth(row[column] ?? ""))));
  return rows.map((row) =>
    row.map((cell, column) => {
      const padding = " ".repeat((widths[column] ?? 0) - stringWidth(cell));
      return alignments[column] === "right" ? padding + cell : cell + padding;
    }),
  );
}

/** The rows as lines, with two spaces between the columns. */
export function alignedLines(rows: readonly string[][], alignments: readonly Alignment[]): string[] {
  return alignColumns(rows, alignments).map((cells) => cells.join("  ").trimEnd());
}

/** Shortens one line to `width` terminal columns. */
export function clip(line: string, width: number): string {
  if (stringWidth(line) <= width) return line;
  let kept = "";
  for (const { segment } of new Intl.Segmenter().segment(line)) {
    if (stringWidth(kept + segment) >= width) break;
    kept += segment;
  }
  return `${kept}…`;
}
