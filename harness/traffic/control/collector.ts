import { groupBy } from "../../basics/tally.js";
import type { NginxEntry, Stamp } from "../../record/entries.js";
import type { Recorder } from "../../record/writer.js";
import { mergeStatuses, parseRequestId, type FlowStatus, type Log, type ProbeLine } from "../messages.js";
import { ignoreLoss, isAlive, type Probe, type Probes } from "./probes.js";

export const PULL_EVERY_MS = 250;

type NginxLine = Omit<NginxEntry, "type" | "status"> & { seconds: number; status: string };

/** Copies the logs of the probes and their nginx into the record, each line to its own subject. */
export interface Collector {
  /** Fetches everything that has been logged until now. */
  pull(): Promise<void>;
  /** The status as of the last pull. */
  statusOf(subject: string): FlowStatus | undefined;
}

/** How far the logs of one probe have been read. */
interface Reading {
  offsets: Record<Log, number>;
  /** By subject: the lines so far, and the requests that no `totals` has counted yet. */
  subjects: Map<string, { lines: number; repeat: number; uncounted: number; open: Set<string> }>;
  statuses: Record<string, FlowStatus>;
}

function nginxEntryOf({ seconds, status, ...fields }: NginxLine, { shiftMs }: Probe): NginxEntry & Partial<Stamp> {
  const { repeat } = parseRequestId(fields.id);
  return { type: "request", repeat, atMs: Math.round(seconds * 1000) + shiftMs, status: Number(status), ...fields };
}

/** Yields the lines that a log has gained, a chunk at a time. */
async function* newLines<Line>({ channel }: Probe, { offsets }: Reading, log: Log): AsyncGenerator<Line[]> {
  for (let more = true; more;) {
    const chunk = await channel.call("read", log, offsets[log]);
    const lines = chunk.text.split("\n").slice(0, -1);
    yield lines.map((line) => JSON.parse(line) as Line);
    offsets[log] = chunk.offset;
    more = chunk.more;
  }
}

export function createCollector(probes: Probes, recorders: ReadonlyMap<string, Recorder>): Collector {
  const readings = new Map<Probe, Reading>();
  let lastPull = Promise.resolve();

  function store({ shiftMs }: Probe, { subjects }: Reading, subject: string, lines: ProbeLine[]): void {
    const recorder = recorders.get(subject);
    const own = subjects.get(subject) ?? { lines: 0, repeat: 0, uncounted: 0, open: new Set() };
    subjects.set(subject, own);
    const entries = lines.map(([, seq, repeat, atMs, entry]) => {
      if (seq !== own.lines + 1)
        recorder?.write("harness", { type: "gap", detail: "Lines of a probe's log are missing." });
      own.lines = seq;
      own.repeat = repeat;
      if (entry.type === "start") own.open.add(entry.id);
      if (entry.type === "end" && own.open.delete(entry.id)) own.uncounted++;
      if (entry.type === "totals") own.uncounted -= entry.started;
      if (entry.type === "listener") {
        entry.openAtMs &&= entry.openAtMs + shiftMs;
        entry.closedAtMs &&= entry.closedAtMs + shiftMs;
      }
      return Object.assign(entry, { repeat, atMs: atMs + shiftMs });
    });
    recorder?.write("probe", ...entries);
  }

  /** Completes the record of a lost probe. What it saw until then counts, and the other probes cover the rest. */
  function closeRecordOf(reading: Reading): void {
    for (const [subject, { repeat, uncounted, open }] of reading.subjects) {
      const abandoned = [...open].map((id) => ({ type: "abandoned", repeat, id }) as const);
      if (uncounted + open.size > 0)
        recorders.get(subject)?.write("probe", ...abandoned, { type: "totals", repeat, started: uncounted });
    }
    reading.subjects.clear();
    reading.statuses = {};
  }

  /** Each subject's lines are written together, since a write costs more than a line does. */
  async function read(probe: Probe, reading: Reading): Promise<void> {
    for await (const chunk of newLines<ProbeLine>(probe, reading, "probe"))
      for (const [subject, lines] of groupBy(chunk, ([subject]) => subject)) store(probe, reading, subject, lines);
    for await (const chunk of newLines<NginxLine>(probe, reading, "nginx"))
      for (const [subject, lines] of groupBy(chunk, ({ id }) => parseRequestId(id).subject))
        recorders.get(subject)?.write("nginx", ...lines.map((line) => nginxEntryOf(line, probe)));
    reading.statuses = await probe.channel.call("status");
  }

  async function pull(): Promise<void> {
    for (const probe of probes.members.filter((it) => !readings.has(it)))
      readings.set(probe, { offsets: { probe: 0, nginx: 0 }, subjects: new Map(), statuses: {} });
    await Promise.all([...readings].map(([probe, reading]) => read(probe, reading).catch(ignoreLoss)));
    probes.lost.throwIfAborted();
    for (const [probe, reading] of readings) if (!isAlive(probe)) closeRecordOf(reading);
  }

  return {
    // Pulls run one at a time, or two would read from the same offset.
    pull: () => (lastPull = lastPull.then(pull)),
    statusOf(subject) {
      const statuses = [...readings.values()].flatMap((reading) => reading.statuses[subject] ?? []);
      const [latest] = [...groupBy(statuses, ({ repeat }) => repeat)].sort(([a], [b]) => b - a);
      return latest && mergeStatuses(latest[1]);
    },
  };
}
