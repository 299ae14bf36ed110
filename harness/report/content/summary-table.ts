import { ERROR_COLUMNS, lossesOf } from "../../model/losses.js";
import type { TrialResult } from "../../model/result.js";
import type { PreStop } from "../../model/trial.js";
import { clip } from "../../text/columns.js";
import { plainLine } from "../../text/plain-text.js";
import { figure } from "../../text/quantities.js";
import { pid1Of } from "./server-notes.js";
import { EXPECTED_COLUMN, VERDICT_TONES, type Column } from "./table.js";

type TrialColumn = Column<TrialResult>;

const PID1_WIDTH = 24;

export const SUMMARY_LEGEND =
  "ECONNRESET also counts CLOSED (closed with no answer), as Node's client does. The details split them.";

/** The scenario has a column only if the trials have more than one. */
export function nameColumns(trials: readonly TrialResult[]): TrialColumn[] {
  const scenario: TrialColumn = { title: "Scenario", align: "left", text: (trial) => trial.scenario };
  const variant: TrialColumn = { title: "Variant", align: "left", text: (trial) => trial.variant };
  return new Set(trials.map((trial) => trial.scenario)).size > 1 ? [scenario, variant] : [variant];
}

export function settingColumns(preStopWidth: number, pid1Width = PID1_WIDTH): TrialColumn[] {
  const hookOf = ({ config }: TrialResult): string => clip(plainLine(describeHook(config.preStop)), preStopWidth);
  const columns: TrialColumn[] = [
    { title: "Grace", align: "right", text: ({ config }) => `${config.graceSeconds}s` },
    { title: "preStop", align: "left", text: hookOf },
    { title: "PID 1", align: "left", text: (trial) => clip(pid1Of(trial) ?? "-", pid1Width) },
  ];
  // A service whose manifests could not be read has no known settings.
  const isKnown = ({ config, workload }: TrialResult): boolean => config.app !== "user" || workload !== undefined;
  return columns.map((column) => ({ ...column, text: (trial) => (isKnown(trial) ? column.text(trial) : "-") }));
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
  EXPECTED_COLUMN,
];

function describeHook(preStop: PreStop | null): string {
  if (!preStop) return "none";
  if ("exec" in preStop) return preStop.exec.join(" ");
  return "sleep" in preStop ? `native ${preStop.sleep}s` : `GET ${preStop.httpGet.path}`;
}
