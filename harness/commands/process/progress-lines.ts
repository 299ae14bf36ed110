/** Turns a command's events into the lines of progress that the command line prints and the API passes on. */
import type { TrialStep } from "../../run/progress.js";
import { redactorFor } from "../../secrets/redact.js";
import { plainLine, plainText } from "../../text/plain-text.js";
import { counted, figure } from "../../text/quantities.js";
import type { Events } from "../events.js";

export interface TrialState {
  name: string;
  step: TrialStep;
  repeat: number;
  repeats: number;
  sent: number;
  failed: number;
}

export interface View {
  note(message: string): void;
  show(trials: readonly TrialState[]): void;
  stepped(trial: TrialState): void;
}

// CI systems end a job that has been silent for 10 minutes.
const LONGEST_SILENCE_MS = 120_000;

export type Print = (message: string) => void;

/** `write` gets each message with the seconds since the start before it. */
export function progressLines(write: Print, createView: (print: Print) => View = lineView): Events {
  const startedAtMs = performance.now();
  const view = createView((message) => {
    const seconds = Math.floor((performance.now() - startedAtMs) / 1000);
    write(`[${seconds}s] ${plainText(message)}`);
  });
  let trials = new Map<string, TrialState>();

  return {
    note: (message) => view.note(redactorFor([])(message)),
    showTrials(ids) {
      const start = { step: "waiting", repeat: 0, repeats: 0, sent: 0, failed: 0 } as const;
      trials = new Map(ids.map((id) => [id, { name: plainLine(id), ...start }]));
      view.show([...trials.values()]);
    },
    trialStep(id, step, repeat, repeats) {
      const trial = trials.get(id);
      if (trial) view.stepped(Object.assign(trial, { step, repeat, repeats }));
    },
    trialCounts(id, sent, failed) {
      const trial = trials.get(id);
      if (trial) Object.assign(trial, { sent, failed });
    },
  };
}

function lineView(print: Print): View {
  const printed = new Set<string>();
  return {
    note: print,
    show: () => printed.clear(),
    stepped(trial) {
      if (trial.step === "waiting" || trial.step === "checking") return;
      if (trial.step === "checked") return print(`${trial.name}: checked`);
      const hasEnded = trial.step === "done" || trial.step === "gave up";
      const line = hasEnded
        ? `${trial.name}: ${trial.step}, ${figure(trial.sent)} sent, ${figure(trial.failed)} failed`
        : stepLine(trial);
      const key = hasEnded ? trial.name : `${trial.repeat} ${trial.step}`;
      if (!printed.has(key)) print(line);
      printed.add(key);
    },
  };
}

/** Only the notes and the trials that give up, with a line now and then to show that a long round is alive. */
export function briefView(print: Print): View {
  let timer: NodeJS.Timeout | undefined;
  function note(message: string): void {
    print(message);
    timer?.refresh();
  }
  const told = new Set<TrialState>();
  return {
    note,
    show(trials) {
      clearInterval(timer);
      timer = trials.length > 0 ? setInterval(() => print(aliveLine(trials)), LONGEST_SILENCE_MS).unref() : undefined;
    },
    stepped(trial) {
      if (trial.step !== "gave up" || told.has(trial)) return;
      told.add(trial);
      note(`${trial.name}: gave up`);
    },
  };
}

function aliveLine(trials: readonly TrialState[]): string {
  const busy = trials.find(({ step }) => !["waiting", "checked", "done", "gave up"].includes(step));
  const sent = trials.reduce((sum, trial) => sum + trial.sent, 0);
  return `Still running${busy ? `, at ${stepLine(busy)}` : ""}. ${counted(sent, "request")} sent.`;
}

function stepLine(trial: TrialState): string {
  return trial.step === "deploying" || trial.repeat === 0 ? trial.step : `${repeatOf(trial)}: ${trial.step}`;
}

export function repeatOf({ repeat, repeats }: TrialState): string {
  return repeat > 0 ? `repeat ${repeat} of ${repeats}` : "";
}
