import { countBy } from "../../basics/tally.js";
import type { StreamResult } from "../../model/result.js";
import { canK6Send, isSteady } from "../../model/streams.js";
import type { Traffic } from "../../model/trial.js";
import type { ProbeEntry } from "../../record/entries.js";
import type { Request } from "../../record/requests.js";
import type { Repeat } from "../facts/repeats.js";

export function streamResults(
  { streams, engine = "undici" }: Traffic,
  requests: Request[],
  probe: ProbeEntry[],
): StreamResult[] {
  const keptFromK6 = probe.flatMap((entry) => (entry.type === "replay-avoided" ? entry.stream : []));
  const sentOn = countBy(requests, ({ stream }) => stream);
  const failed = requests.filter(({ error }) => error !== undefined);
  return streams.map((stream, index) => {
    const [sent, own] = [sentOn[index] ?? 0, failed.filter((request) => request.stream === index)];
    const ownEngine = canK6Send(stream) && !keptFromK6.includes(index) ? engine : "undici";
    return {
      ...stream,
      engine: stream.script === undefined ? ownEngine : "k6",
      sent,
      ok: sent - own.length,
      errors: countBy(own, ({ error }) => error),
    };
  });
}

/** The longest time in which all requests of one stream failed. Each request stands for its slot in the schedule. */
export function longestOutageMs(repeats: Repeat[], { streams, rate }: Pick<Traffic, "streams" | "rate">): number {
  let longestMs = 0;
  for (const { requests } of repeats) {
    const failingSinceMs = new Map<number, number>();
    for (const { stream, startMs, error } of requests) {
      if (error === undefined || !isSteady(streams[stream])) {
        failingSinceMs.delete(stream);
        continue;
      }
      const sinceMs = failingSinceMs.get(stream) ?? startMs;
      failingSinceMs.set(stream, sinceMs);
      longestMs = Math.max(longestMs, startMs - sinceMs + 1000 / rate);
    }
  }
  return Math.round(longestMs);
}
