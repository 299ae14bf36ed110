import { createLogUpdate } from "log-update";
import type { Progress, TrialStep } from "../run/progress.js";
import { redactorFor } from "../secrets/redact.js";
import { alignColumns, clip } from "../text/columns.js";
import { plainLine, plainText } from "../text/plain-text.js";
import { figure } from "../text/quantities.js";

const REDRAW_INTERVAL_MS = 250;

interface TrialState {
  name: string;
  step: TrialStep;
  repeat: number;
  repeats: number;
  sent: number;
  failed: number;
}

interface View {
  note(message: string): void;
  show(trials: readonly TrialState[]): void;
  stepped(trial: TrialState): void;
}

export function createProgress(stream: NodeJS.WriteStream): Progress & { close(): void } {
  const startedAtMs = performance.now();
  const print = (message: string): void => {
    const seconds = Math.floor((performance.now() - startedAtMs) / 1000);
    stream.write(`[${seconds}s] ${plainText(message)}\n`);
  };
  const view = canRedraw(stream) ? liveView(stream, print) : lineView(print);
  let trials = new Map<string, TrialState>();

  function showTrials(ids: readonly string[]): void {
    const start = { step: "waiting", repeat: 0, repeats: 0, sent: 0, failed: 0 } as const;
    trials = new Map(ids.map((id) => [id, { name: plainLine(id), ...start }]));
    view.show([...trials.values()]);
  }

  return {
    note: (message) => view.note(redactorFor([])(message)),
    showTrials,
    trialStep(id, step, repeat, repeats) {
      const trial = trials.get(id);
      if (trial) view.stepped(Object.assign(trial, { step, repeat, repeats }));
    },
    trialCounts(id, sent, failed) {
      const trial = trials.get(id);
      if (trial) Object.assign(trial, { sent, failed });
    },
    close: () => showTrials([]),
  };
}

function canRedraw(stream: NodeJS.WriteStream): boolean {
  const { CI = "", TERM } = process.env;
  // A pseudo-terminal that nobody has sized has 0 rows.
  return stream.isTTY && stream.rows > 0 && ["", "0", "false"].includes(CI) && TERM !== "dumb";
}

function lineView(print: (message: string) => void): View {
  const told = new Set<string>();
  return {
    note: print,
    show: () => told.clear(),
    stepped(trial) {
      if (trial.step === "waiting" || trial.step === "checking") return;
      if (trial.step === "checked") return print(`${trial.name}: checked`);
      const hasEnded = trial.step === "done" || trial.step === "gave up";
      const line = hasEnded
        ? `${trial.name}: ${trial.step}, ${figure(trial.sent)} sent, ${figure(trial.failed)} failed`
        : stepLine(trial);
      const key = hasEnded ? trial.name : `${trial.repeat} ${trial.step}`;
      if (!told.has(key)) print(line);
      told.add(key);
    },
  };
}

function stepLine(trial: TrialState): string {
  return trial.step === "deploying" ? trial.step : `${repeatOf(trial)}: ${trial.step}`;
}

function repeatOf({ repeat, repeats }: TrialState): string {
  return repeat > 0 ? `repeat ${repeat} of ${repeats}` : "";
}

function liveView(stream: NodeJS.WriteStream, print: (message: string) => void): View {
  // Hiding the cursor would install signal handlers, and leave it hidden after a SIGKILL.
  const block = createLogUpdate(stream, { showCursor: true });
  let timer: NodeJS.Timeout | undefined;
  return {
    note(message) {
      // Not log-update's `persist`, which drops the top of a note that is taller than the terminal.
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
