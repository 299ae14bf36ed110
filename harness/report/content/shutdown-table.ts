import type { Shutdown, ShutdownTimes, TrialResult } from "../../model/result.js";
import { seconds } from "../../text/quantities.js";
import type { Column } from "./table.js";

export const SHUTDOWN_LEGEND =
  "Times count from the pod's deletion, or from the command that stopped its node. Slack is what the exit left of the " +
  'grace period, or of the node\'s shutdown budget. "~" marks a time that is known only to the second, and "-" one that was not seen.';

function timeOf(shutdown: Shutdown, time: keyof ShutdownTimes): string {
  const ms = shutdown[time];
  if (ms === null) return "-";
  const isRough = shutdown.toTheSecond.includes(time);
  // `|| 0` turns -0 into 0.
  return isRough ? `~${seconds(Math.round(ms / 1000) * 1000 || 0)}` : seconds(Math.round(ms / 100) * 100 || 0);
}

const timeColumn = (title: string, time: keyof ShutdownTimes): Column<Shutdown> => ({
  title,
  align: "right",
  text: (shutdown) => timeOf(shutdown, time),
});

export const BUDGET_COLUMNS: Column<Shutdown>[] = [
  timeColumn("preStop", "preStopMs"),
  timeColumn("Drain", "drainMs"),
  timeColumn("Grace", "graceMs"),
  timeColumn("Slack", "slackMs"),
];

export const MILESTONE_COLUMNS: Column<Shutdown>[] = [
  timeColumn("Endpoint withdrawn", "endpointWithdrawnMs"),
  timeColumn("Last new connection", "routeLagMs"),
  timeColumn("Hook start", "hookStartMs"),
  timeColumn("Hook end", "hookEndMs"),
  timeColumn("Signal", "signalMs"),
  timeColumn("Listener closed", "listenerClosedMs"),
  timeColumn("Last answer", "lastAnswerMs"),
  timeColumn("Exit", "exitMs"),
  { title: "Exit code", align: "right", text: ({ exitCode }) => String(exitCode ?? "-") },
  timeColumn("Object gone", "goneMs"),
];

/** Those with the least slack come first. */
export const tightestFirst = (shutdowns: readonly Shutdown[]): Shutdown[] =>
  shutdowns.toSorted((a, b) => (a.slackMs ?? Number.MAX_VALUE) - (b.slackMs ?? Number.MAX_VALUE));

/** How the pod with the least slack spent its grace period, and the longest route lag of any pod. */
export function shutdownNotes({ shutdowns }: TrialResult): string[] {
  const [tightest] = tightestFirst(shutdowns.filter(({ slackMs }) => slackMs !== null));
  const [slowest] = shutdowns
    .filter(({ routeLagMs }) => routeLagMs !== null)
    .sort((a, b) => (b.routeLagMs ?? 0) - (a.routeLagMs ?? 0));
  const [preStop, drain, grace, slack] = BUDGET_COLUMNS.map(
    (column) => tightest && column.text(tightest).replace(/^-$/, "?"),
  );
  const parts = [
    ...(tightest ? [`preStop ${preStop} + drain ${drain} of ${grace} grace, slack ${slack}`] : []),
    ...(slowest ? [`route lag ${timeOf(slowest, "routeLagMs")}`] : []),
  ];
  return parts.length > 0 ? [`Shutdown at worst: ${parts.join("; ")}.`] : [];
}
