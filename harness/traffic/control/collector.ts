import type { NginxEntry, Stamp } from "../../record/entries.js";
import type { Recorder } from "../../record/writer.js";
import { groupBy } from "../../tally.js";
import { mergeStatuses, parseRequestId, type FlowStatus, type Log, type ProbeLine } from "../messages.js";
import { ignoreLoss, isThere, type Member, type Probes } from "./probes.js";

export const PULL_EVERY_MS = 250;

type NginxLine = Omit<NginxEntry, "type" | "status"> & { seconds: number; status: string };

/** Brings what the probes and their nginx logged into the record, each line to its own subject. */
export interface Collector {
  /** Fetches everything that has been logged until now. */
  pull(): Promise<void>;
  /** As of the last pull. */
  statusOf(subject: string): FlowStatus | undefined;
}

/** How far one probe has been read. */
interface Reading {
  offsets: Record<Log, number>;
  /** By subject: the lines so far, and the requests that no `totals` has counted yet. */
  subjects: Map<string, { lines: number; repeat: number; uncounted: number; open: Set<string> }>;
  statuses: Record<string, FlowStatus>;
}

function nginxEntryOf({ seconds, status, ...fields }: NginxLine, { shiftMs }: Member): NginxEntry & Partial<Stamp> {
  const { repeat } = parseRequestId(fields.id);
  return { type: "request", repeat, atMs: Math.round(seconds * 1000) + shiftMs, status: Number(status), ...fields };
}

export function createCollector(probes: Probes, recorders: ReadonlyMap<string, Recorder>): Collector {
  const readings = new Map<Member, Reading>();
  let lastPull = Promise.resolve();

  function store({ shiftMs }: Member, { subjects }: Reading, subject: string, lines: ProbeLine[]): void {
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

  /** What it saw until then counts, and the others cover the rest. */
  function writeOff(reading: Reading): void {
    for (const [subject, { repeat, uncounted, open }] of reading.subjects) {
      const abandoned = [...open].map((id) => ({ type: "abandoned", repeat, id }) as const);
      if (uncounted + open.size > 0)
        recorders.get(subject)?.write("probe", ...abandoned, { type: "totals", repeat, started: uncounted });
    }
    reading.subjects.clear();
    reading.statuses = {};
  }

  async function read(member: Member, reading: Reading): Promise<void> {
    /** Hands over each subject's lines together, since a write costs more than a line does. */
    async function drain<Line>(
      log: Log,
      subjectOf: (line: Line) => string,
      take: (subject: string, lines: Line[]) => void,
    ): Promise<void> {
      for (let more = true; more;) {
        const chunk = await member.channel.call("read", log, reading.offsets[log]);
        const lines = chunk.text
          .split("\n")
          .slice(0, -1)
          .map((line) => JSON.parse(line) as Line);
        for (const [subject, own] of groupBy(lines, subjectOf)) take(subject, own);
        reading.offsets[log] = chunk.offset;
        more = chunk.more;
      }
    }
    await drain<ProbeLine>(
      "probe",
      ([subject]) => subject,
      (subject, lines) => store(member, reading, subject, lines),
    );
    await drain<NginxLine>(
      "nginx",
      ({ id }) => parseRequestId(id).subject,
      (subject, lines) => recorders.get(subject)?.write("nginx", ...lines.map((line) => nginxEntryOf(line, member))),
    );
    reading.statuses = await member.channel.call("status");
  }

  async function pull(): Promise<void> {
    for (const member of probes.members.filter((it) => !readings.has(it)))
      readings.set(member, { offsets: { probe: 0, nginx: 0 }, subjects: new Map(), statuses: {} });
    await Promise.all([...readings].map(([member, reading]) => read(member, reading).catch(ignoreLoss)));
    probes.lost.throwIfAborted();
    for (const [member, reading] of readings) if (!isThere(member)) writeOff(reading);
  }

  return {
    // One at a time, or two would read from the same offset.
    pull: () => (lastPull = lastPull.then(pull)),
    statusOf(subject) {
      const statuses = [...readings.values()].flatMap((reading) => reading.statuses[subject] ?? []);
      const [latest] = [...groupBy(statuses, ({ repeat }) => repeat)].sort(([a], [b]) => b - a);
      return latest && mergeStatuses(latest[1]);
    },
  };
}
