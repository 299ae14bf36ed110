import { describeProtocol, isPlainHttp } from "../../model/protocols.js";
import type { StreamResult, TrialResult } from "../../model/result.js";
import { isOurStream } from "../../model/streams.js";
import { counted, duration, figure, tallied } from "../../text/quantities.js";

/** What a trial's counts are of. */
export function nounOf({ streams, jobs }: TrialResult): string {
  const [first] = streams;
  if (first && !isOurStream(first)) return jobs ? "job" : "attempt";
  return first?.protocol === "websocket" || first?.protocol === "sse" ? "stream" : "request";
}

/** Such as `1001 ×8`. Empty if the clients noticed nothing. */
export function describeNotLost(streams: readonly StreamResult[]): string {
  const counts = new Map<string, number>();
  for (const [name, count] of streams.flatMap(({ notLost = {} }) => Object.entries(notLost)))
    counts.set(name, (counts.get(name) ?? 0) + count);
  return tallied([...counts].sort(([, a], [, b]) => b - a));
}

function jobNotes({ jobs }: TrialResult): string[] {
  if (!jobs) return [];
  const { enqueued, lost, restarted, doneTwice, unsettled, heldAtSignal } = jobs;
  const fates = `${figure(lost)} lost, ${figure(restarted)} restarted, ${figure(doneTwice)} done twice`;
  const open = unsettled > 0 ? `, ${figure(unsettled)} unsettled` : "";
  return [`Jobs: ${figure(enqueued)} enqueued, ${fates}${open}. Stopping pods held ${counted(heldAtSignal, "job")}.`];
}

/** What there is to say of a trial that was not plain HTTP/1.1. A pass names its protocol in its proof. */
export function protocolNotes(trial: TrialResult): string[] {
  const { streams, proof } = trial;
  const [first] = streams;
  const notLost = describeNotLost(streams);
  const reconnects = streams.flatMap(({ reconnectMs }) => reconnectMs ?? []);
  return [
    ...(!proof && first && isOurStream(first) && !isPlainHttp(first) ? [`Protocol: ${describeProtocol(first)}.`] : []),
    ...(notLost ? [`Not lost, but noticed by the client: ${notLost}.`] : []),
    ...(reconnects.length > 0 ? [`Reconnecting took up to ${duration(Math.max(...reconnects))}.`] : []),
    ...jobNotes(trial),
  ];
}
