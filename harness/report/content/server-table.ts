import { groupBy } from "../../basics/tally.js";
import { lossesOf } from "../../model/losses.js";
import type { TrialResult } from "../../model/result.js";
import { SERVER_IDS, SERVERS } from "../../servers/table.js";
import { figure } from "../../text/quantities.js";
import type { Column } from "./table.js";

export interface ServerRow {
  name: string;
  onSigterm: string;
  inShort: string;
  sent: number;
  lost: number;
}

export const SERVER_COLUMNS: Column<ServerRow>[] = [
  { title: "Server", align: "left", text: ({ name }) => name },
  { title: "On SIGTERM, by default", align: "left", text: ({ onSigterm }) => onSigterm },
  { title: "Lost", align: "right", text: ({ lost, sent }) => `${figure(lost)} of ${figure(sent)}` },
  { title: "Fix", align: "left", text: ({ inShort }) => inShort },
];

/** A row for each recognised server, with what its failed trials lost. One server alone needs no table. */
export function serverRows(trials: readonly TrialResult[]): ServerRow[] {
  const failed = trials.filter(({ verdict, server }) => verdict === "fail" && server);
  const rows = [...groupBy(failed, ({ server }) => server?.name ?? "")].flatMap(([name, own]) => {
    const id = SERVER_IDS.find((it) => it === own[0]?.server?.id);
    const { sent, lost } = lossesOf(own.flatMap(({ streams }) => streams));
    return id ? { name, onSigterm: SERVERS[id].onSigterm, inShort: SERVERS[id].inShort, sent, lost } : [];
  });
  return rows.length > 1 ? rows : [];
}
