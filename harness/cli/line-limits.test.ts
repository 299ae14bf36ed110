import stringWidth from "string-width";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { leftOutNotes } from "../report/content/run-notes.js";
import { renderTerminal } from "../report/terminal.js";
import { wholeMatrix } from "../report/testing/whole-matrix.js";
import { drainlab, runFolder } from "../testing/drainlab.js";
import { EXAMPLE } from "../testing/example.js";
import { createProgress } from "./progress-display.js";

/** The rows that a text takes at 120 columns, so that a long line counts for more. */
const rowsOf = (text: string) =>
  text
    .trimEnd()
    .split("\n")
    .reduce((sum, line) => sum + Math.max(1, Math.ceil(stringWidth(line) / 120)), 0);

afterEach(() => void vi.useRealTimers());

test("the example prints at most 50 lines, and the rest with --verbose", async () => {
  const { out, remove } = runFolder();
  onTestFinished(remove);
  const { stdout, stderr } = await drainlab(["report", EXAMPLE, "--out", out]);
  expect(rowsOf(`${stdout}\n${stderr}`)).toBeLessThanOrEqual(50);
  expect(stdout.match(/let stopping = false/g)).toHaveLength(1);
  expect(stdout).toContain(`Details: npx drainlab report ${EXAMPLE} --verbose`);

  const verbose = await drainlab(["report", EXAMPLE, "--out", out, "--verbose"]);
  expect(verbose.stdout.match(/Shutdown at worst/g)).toHaveLength(8);
});

test("the whole matrix prints at most 80 lines, with the progress of a slow machine that creates its cluster", () => {
  vi.useFakeTimers();
  const result = wholeMatrix();
  let printed = "";
  const progress = createProgress({ write: (text: string) => (printed += text) } as unknown as NodeJS.WriteStream);
  for (const note of [...leftOutNotes(result), "Creating the cluster", "Loading the images"]) progress.note(note);
  for (let round = 0; round < 5; round++) {
    const ids = result.trials
      .slice(round * 7, round * 7 + 7)
      .map(({ variant, disruption }) => `${variant}/${disruption}`);
    progress.note(`Round ${round + 1} of 5`);
    progress.showTrials(ids);
    for (const repeat of [1, 2])
      for (const step of [
        "placing",
        "warm-up",
        "baseline",
        "disruption",
        repeat === 1 ? "restoring" : "done",
      ] as const) {
        for (const id of ids) progress.trialStep(id, step, repeat, 2);
        vi.advanceTimersByTime(16_000);
      }
    progress.showTrials([]);
  }
  for (const note of ["Deleting the cluster", "Written to reports/run: open report.html"]) progress.note(note);
  expect(result.trials).toHaveLength(33);
  expect(rowsOf(printed + renderTerminal(result, { color: false, folder: "reports/run" }))).toBeLessThanOrEqual(80);
});
