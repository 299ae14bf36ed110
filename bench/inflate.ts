/** Makes a large record from one trial of a real one, by copying its requests and its repeats. It is for timing only. */
import { bySource, SOURCES, type Recorded, type Stamp } from "../harness/record/entries.js";
import { readRecorded } from "../harness/record/reader.js";
import { readRun } from "../harness/record/run-reader.js";
import { createRecordWriter, type Recorder } from "../harness/record/writer.js";
import { requestId } from "../harness/traffic/messages.js";

export interface Size {
  /** Of each request, within its repeat. */
  copies: number;
  /** How often the trial's repeats are run through. */
  laps: number;
}

type Line = Stamp & { type: string } & Record<string, unknown>;

const LAP_MS = 1_000_000;
const UID = /\b[\da-f]{8}(?=-[\da-f]{4}-)/g;
const TIME = /(?<=[aA]tMs":)\d+/g;

export async function inflate(from: string, trialId: string, to: string, { copies, laps }: Size): Promise<void> {
  const run = await readRun(from);
  const trial = run.trials.find(({ id }) => id === trialId);
  const round = run.rounds.find(({ trials }) => trials.some(({ id }) => id === trialId));
  const place = round?.trials.find(({ id }) => id === trialId);
  if (!trial || !round || !place) throw new Error(`${from} has no trial ${trialId}`);

  const writer = createRecordWriter(to);
  for (const folder of [round.folder, ...round.controls, place.folder]) {
    const size = { laps, copies: folder === place.folder ? copies : 1 };
    write(await readRecorded(from, folder), writer.recorder(folder), size, trial.repeat);
  }
  const trials = [{ ...trial, repeat: trial.repeat * laps }];
  writer.saveRun({ ...run, trials, rounds: [{ ...round, trials: [place] }] });
  writer.failed.throwIfAborted();
}

function write(recorded: Recorded, recorder: Recorder, { copies, laps }: Size, repeats: number): void {
  const counts = bySource(() => 0);
  const appLines = new Map<unknown, number>();
  for (let lap = 0; lap < laps; lap++) {
    for (const source of SOURCES) {
      const lines = (recorded[source] as Stamp[] as Line[])
        .filter(({ type, phase }) => type !== "lengths" && phase !== "done")
        .flatMap((entry) => copiesOf(inLap(entry, lap, repeats), lap * repeats, copies));
      for (const line of lines) {
        line.seq = ++counts[source];
        if ("line" in line) line.line = appLines.set(line.pod, (appLines.get(line.pod) ?? 0) + 1).get(line.pod);
      }
      for (const batch of Array.from({ length: Math.ceil(lines.length / 1000) }, () => lines.splice(0, 1000))) {
        recorder.write(source, ...(batch as never[]));
      }
    }
  }
  recorder.finish();
}

/** Later, and of other pods. */
function inLap(entry: Line, lap: number, repeats: number): Line {
  const json = JSON.stringify({ ...entry, repeat: entry.repeat + lap * repeats })
    .replace(UID, (start) => start.slice(0, 4) + lap.toString(16).padStart(4, "0"))
    .replace(TIME, (atMs) => String(Number(atMs) + lap * LAP_MS));
  return JSON.parse(json) as Line;
}

function copiesOf(entry: Line, earlierRepeats: number, copies: number): Line[] {
  if (entry.type === "totals") return [{ ...entry, started: Number(entry.started) * copies }];
  if (entry.type !== "connection" && typeof entry.id !== "string") return [entry];
  return Array.from({ length: copies }, (_, copy) => {
    const own = { ...entry };
    if (typeof own.id === "string") {
      const [subject, repeat, count] = own.id.split(".");
      own.id = requestId(subject ?? "", Number(repeat) + earlierRepeats, (Number(count) - 1) * copies + copy + 1);
    }
    for (const key of ["link", "port", "localPort", "failedPort"]) {
      if (typeof own[key] === "number") own[key] += copy * 65_536;
    }
    return own;
  });
}
