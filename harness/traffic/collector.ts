import type { NginxEntry } from "../record/entries.js";
import type { Recorder } from "../record/writer.js";
import type { Channel } from "./channel.js";
import { parseRequestId, type FlowStatus, type Log, type ProbeLine } from "./protocol.js";

const CLOCK_SAMPLES = 5;

type NginxLine = Omit<NginxEntry, "type" | "status"> & { seconds: number; status: string };

/** Brings what the probe and nginx logged into the record, each line to its own subject. */
export interface Collector {
  /** Fetches everything that has been logged until now. */
  pull(): Promise<void>;
  /** As of the last pull. */
  statusOf(subject: string): FlowStatus | undefined;
}

export function createCollector(channel: Channel, recorders: ReadonlyMap<string, Recorder>): Collector {
  const offsets: Record<Log, number> = { probe: 0, nginx: 0 };
  let statuses: Record<string, FlowStatus> = {};
  let lastPull = Promise.resolve();

  async function drain<Line>(log: Log, store: (line: Line) => void): Promise<void> {
    for (let more = true; more;) {
      const chunk = await channel.call("read", log, offsets[log]);
      for (const line of chunk.text.split("\n").slice(0, -1)) store(JSON.parse(line) as Line);
      offsets[log] = chunk.offset;
      more = chunk.more;
    }
  }

  async function pull(): Promise<void> {
    await drain<ProbeLine>("probe", ({ subject, ...entry }) => recorders.get(subject)?.write("probe", entry));
    await drain<NginxLine>("nginx", ({ seconds, status, ...fields }) => {
      const { subject, repeat } = parseRequestId(fields.id);
      const atMs = Math.round(seconds * 1000);
      recorders.get(subject)?.write("nginx", { type: "request", repeat, atMs, status: Number(status), ...fields });
    });
    statuses = await channel.call("status");
  }

  return {
    // One at a time, or two would read from the same offset.
    pull: () => (lastPull = lastPull.then(pull)),
    statusOf: (subject) => statuses[subject],
  };
}

/** The quickest of a few pings tells best how far the cluster's clock is from ours. */
export async function recordClock(channel: Channel, recorder: Recorder): Promise<void> {
  let best = { offsetMs: 0, roundTripMs: Infinity };
  for (let sample = 0; sample < CLOCK_SAMPLES; sample++) {
    const sentMs = Date.now();
    const theirMs = await channel.call("now");
    const roundTripMs = Date.now() - sentMs;
    if (roundTripMs < best.roundTripMs)
      best = { offsetMs: Math.round(theirMs - sentMs - roundTripMs / 2), roundTripMs };
  }
  recorder.write("harness", { type: "clock", ...best });
}
