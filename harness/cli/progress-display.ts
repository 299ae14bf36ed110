import { createLogUpdate } from "log-update";
import type { Events } from "../commands/events.js";
import {
  briefView,
  progressLines,
  repeatOf,
  type Print,
  type TrialState,
  type View,
} from "../commands/process/progress-lines.js";
import { alignColumns, clip } from "../text/columns.js";
import { figure } from "../text/quantities.js";

const REDRAW_INTERVAL_MS = 250;

/** A terminal gets a table of the trials that is redrawn. Anything else gets lines, and one for each step if `verbose`. */
export function createProgress(stream: NodeJS.WriteStream, { verbose }: { verbose?: boolean } = {}): Events {
  const write: Print = (line) => stream.write(`${line}\n`);
  if (canRedraw(stream)) return progressLines(write, (print) => liveView(stream, print));
  return verbose ? progressLines(write) : progressLines(write, briefView);
}

function canRedraw(stream: NodeJS.WriteStream): boolean {
  const { CI = "", TERM } = process.env;
  // A pseudo-terminal that nobody has sized has 0 rows.
  return stream.isTTY && stream.rows > 0 && ["", "0", "false"].includes(CI) && TERM !== "dumb";
}

function liveView(stream: NodeJS.WriteStream, print: Print): View {
  // Hiding the cursor would install signal handlers, and leave it hidden after a SIGKILL.
  const block = createLogUpdate(stream, { showCursor: true });
  let timer: NodeJS.Timeout | undefined;
  return {
    note(message) {
      // log-update's `persist` would drop the top of a note that is taller than the terminal.
      block.clear();
      print(message);
    },
    show(trials) {
      clearInterval(timer);
      block.clear();
      if (trials.length > 0) timer = setInterval(() => block(frame(trials, stream)), REDRAW_INTERVAL_MS).unref();
    },
    stepped() {},
  };
}

function frame(trials: readonly TrialState[], { rows, columns }: NodeJS.WriteStream): string {
  // The cursor rests on a line of its own, and a line that wrapped would take two.
  const height = Math.max(1, rows - 1);
  const shown = trials.length > height ? trials.slice(0, height - 1) : trials;
  const cells = shown.map((trial) => [
    clip(shortName(trial, trials), Math.max(12, columns - 54)),
    trial.step.padEnd("disruption".length),
    repeatOf(trial),
    ...(trial.repeats > 0 ? [`${figure(trial.sent)} sent`, `${figure(trial.failed)} failed`] : ["", ""]),
  ]);
  const lines = alignColumns(cells, ["left", "left", "left", "right", "right"]).map((row) => row.join("  "));
  if (shown.length < trials.length) lines.push(`… and ${trials.length - shown.length} more`);
  return lines.map((line) => clip(line, columns - 1)).join("\n");
}

/** Whole ids leave no room for the counts in 80 columns, so the parts that all trials share are left out. */
function shortName({ name }: TrialState, trials: readonly TrialState[]): string {
  const differs = (part: string, index: number): boolean =>
    trials.some((other) => other.name.split("/")[index] !== part);
  const [, variant = name] = name.split("/");
  return name.split("/").filter(differs).join("/") || variant;
}
