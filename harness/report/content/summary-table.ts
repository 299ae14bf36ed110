import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import type { Outcome, TrialResult, Verdict } from "../../model/result.js";
import type { PreStop } from "../../model/trial.js";
import { clip } from "../../text/columns.js";
import { plainLine } from "../../text/plain-text.js";
import { figure } from "../../text/quantities.js";
import type { Column, Tone } from "./table.js";

type TrialColumn = Column<TrialResult>;

export const SUMMARY_LEGEND =
  "ECONNRESET also counts CLOSED (closed with no answer), as Node's client does. The details split them.";

export const VERDICT_TONES: Record<Verdict, Tone> = { pass: "good", fail: "bad", inconclusive: "doubtful" };
export const OUTCOME_TONES: Record<Outcome, Tone> = { expected: "good", unexpected: "bad", inconclusive: "doubtful" };

/** The variant, with the scenario only where the trials differ in it. */
export function nameColumns(trials: readonly TrialResult[]): TrialColumn[] {
  const varies = (column: TrialColumn): boolean => new Set(trials.map((trial) => column.text(trial))).size > 1;
  const scenario: TrialColumn = { title: "Scenario", align: "left", text: (trial) => trial.scenario };
  const variant: TrialColumn = { title: "Variant", align: "left", text: (trial) => trial.variant };
  return [scenario, variant].filter((column) => column === variant || varies(column));
}

export function settingColumns(preStopWidth: number): TrialColumn[] {
  return [
    { title: "Grace", align: "right", text: ({ config }) => `${config.graceSeconds}s` },
    {
      title: "preStop",
      align: "left",
      text: ({ config }) => clip(plainLine(describeHook(config.preStop)), preStopWidth),
    },
    { title: "PID 1", align: "left", text: ({ config }) => (config.app === "aspnet" ? "dotnet" : config.pid1) },
  ];
}

export const RESULT_COLUMNS: TrialColumn[] = [
  { title: "Sent", align: "right", text: (trial) => figure(lossesOf(trial.streams).sent) },
  ...ERROR_COLUMNS.map((title): TrialColumn => {
    return { title, align: "right", text: (trial) => figure(lossesOf(trial.streams).byColumn[title]) };
  }),
  {
    title: "Verdict",
    align: "left",
    text: (trial) => trial.verdict.toUpperCase(),
    tone: (trial) => VERDICT_TONES[trial.verdict],
  },
  { title: "Expected?", align: "left", text: wasExpected, tone: (trial) => OUTCOME_TONES[trial.outcome] },
];

function wasExpected({ outcome, expected }: TrialResult): string {
  if (outcome === "unexpected") return "NO";
  if (outcome === "inconclusive") return "unknown";
  return expected === "any" ? "yes (any)" : "yes";
}

function describeHook(preStop: PreStop | null): string {
  if (!preStop) return "none";
  if ("exec" in preStop) return preStop.exec.join(" ");
  return "sleep" in preStop ? `native ${preStop.sleep}s` : `GET ${preStop.httpGet.path}`;
}
