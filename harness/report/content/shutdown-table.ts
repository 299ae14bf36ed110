import type { Shutdown, ShutdownTimes, TrialResult } from "../../model/result.js";
import { seconds } from "../../text/quantities.js";
import type { Column } from "./table.js";
import { timeSpentOf, type TimeSpent } from "./time/time-spent.js";

export const SHUTDOWN_LEGEND =
  "Delay, preStop and Drain add up to Used, and Delay is the time before the hook or the signal. Slack is what the exit " +
  "left of the grace period, or of the node's shutdown budget. Later columns count from the pod's deletion, or from the " +
  'command that stopped its node. "~" marks a time that is known only to the second, and "-" one that was not seen.';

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

/** The measured time whose roughness each part shares. */
const SOURCES: Record<keyof TimeSpent, keyof ShutdownTimes> = {
  delayMs: "hookStartMs",
  preStopMs: "preStopMs",
  drainMs: "drainMs",
  usedMs: "exitMs",
  graceMs: "graceMs",
  slackMs: "slackMs",
};

function spentOn(shutdown: Shutdown, part: keyof TimeSpent): string {
  const ms = timeSpentOf(shutdown)[part];
  return ms === null ? "-" : `${shutdown.toTheSecond.includes(SOURCES[part]) ? "~" : ""}${seconds(ms)}`;
}

const spentColumn = (title: string, part: keyof TimeSpent): Column<Shutdown> => ({
  title,
  align: "right",
  text(shutdown) {
    const time = spentOn(shutdown, part);
    return part === "drainMs" && shutdown.ignoredSignal ? `none${time === "-" ? "" : `, ran on ${time}`}` : time;
  },
});

export const BUDGET_COLUMNS: Column<Shutdown>[] = [
  spentColumn("Delay", "delayMs"),
  spentColumn("preStop", "preStopMs"),
  spentColumn("Drain", "drainMs"),
  spentColumn("Used", "usedMs"),
  spentColumn("Grace", "graceMs"),
  spentColumn("Slack", "slackMs"),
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
  const parts = [
    ...(tightest ? [describeTimeSpent(tightest)] : []),
    ...(slowest ? [`route lag ${timeOf(slowest, "routeLagMs")}`] : []),
  ];
  return parts.length > 0 ? [`Shutdown at worst: ${parts.join("; ")}.`] : [];
}

/** Such as `0.8 s delay + 3 s preStop + 4.2 s drain = 8 s of 30 s grace, slack 22 s`. */
function describeTimeSpent(shutdown: Shutdown): string {
  const { delayMs, preStopMs, drainMs, usedMs } = timeSpentOf(shutdown);
  const of = (part: keyof TimeSpent): string => spentOn(shutdown, part);
  const total = `${of("usedMs")} of ${of("graceMs")} grace, slack ${of("slackMs")}`;
  if (drainMs === null || usedMs === null) return total;
  const before =
    preStopMs === null
      ? [`${seconds(usedMs - drainMs)} before the signal`]
      : [...(delayMs ? [`${of("delayMs")} delay`] : []), ...(preStopMs ? [`${of("preStopMs")} preStop`] : [])];
  const after = `${of("drainMs")} ${shutdown.ignoredSignal ? "with no sign of SIGTERM" : "drain"}`;
  return `${[...before, after].join(" + ")} = ${total}`;
}
