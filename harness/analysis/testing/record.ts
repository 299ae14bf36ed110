import type { Trial } from "../../model/trial.js";
import { nothingRecorded, SOURCES, type Recorded, type Sources, type Stamp } from "../../record/entries.js";
import { digestOf } from "../digest/digest.js";
import { roundFactsOf, type RoundFacts } from "../facts/round.js";
import { judgeTrial } from "../trial.js";
import { writeControl, writeRepeat, type Sheet } from "./repeat.js";
import { AT, timeOf, trialOf, type Script } from "./script.js";

/** The record of a round of one trial. */
export interface Written {
  trial: Trial;
  own: Recorded;
  control: Recorded;
  round: Recorded;
}

export type Folder = Exclude<keyof Written, "trial">;

const numbered = <Entry extends Stamp>(entries: Entry[]): Entry[] =>
  entries.map((entry, index) => ({ ...entry, seq: index + 1 }));

/** Writes out a trial that loses nothing, but for what `script` changes. */
export function record(script: Script = {}): Written {
  const trial = trialOf(script);
  const [own, control, round] = [nothingRecorded(), nothingRecorded(), nothingRecorded()];

  for (let repeat = 1; repeat <= trial.repeat; repeat++) {
    const offsetMs = script.clockOffsetsMs?.[repeat - 1] ?? 0;
    const sheetOf = (folder: Recorded): Sheet => ({
      repeat,
      add(source, atMs, entry) {
        const behindMs = source === "harness" || source === "kubernetes" ? offsetMs : 0;
        (folder[source] as Stamp[]).push({ ...entry, seq: 0, repeat, atMs: timeOf(repeat, atMs) - behindMs });
      },
    });
    const changes = [script, script.second][repeat - 1] ?? {};
    sheetOf(round).add("harness", 0, { type: "clock", offsetMs, roundTripMs: 1 });
    writeControl(sheetOf(control), changes);
    writeRepeat(sheetOf(own), sheetOf(round), changes, trial);
    if (repeat < trial.repeat && (changes.settlement?.outcome ?? "settled") === "settled") continue;
    sheetOf(own).add("harness", AT.end, { type: "phase", phase: "done" });
    break;
  }

  for (const folder of [own, control, round] as Record<keyof Sources, Stamp[]>[]) {
    for (const source of SOURCES) folder[source] = numbered(folder[source].sort((a, b) => a.atMs - b.atMs));
  }
  return { trial, own, control, round };
}

/** Changes one file and leaves its sequence numbers, as damage to the file would. */
export function damage<Source extends keyof Sources>(
  written: Written,
  folder: Folder,
  source: Source,
  change: (entries: Recorded[Source][number][]) => Stamp[],
): Written {
  return { ...written, [folder]: { ...written[folder], [source]: change(written[folder][source]) } };
}

/** As if the entries had never been written. */
export function without<Source extends keyof Sources>(
  written: Written,
  folder: Folder,
  source: Source,
  test: (entry: Recorded[Source][number]) => boolean,
): Written {
  return damage(written, folder, source, (entries) => numbered(entries.filter((entry) => !test(entry))));
}

export function append(written: Written, folder: Folder, source: keyof Sources, entry: object): Written {
  return damage(written, folder, source, (entries) => numbered([...entries, { seq: 0, repeat: 1, atMs: 0, ...entry }]));
}

/** Adds an entry to the first repeat, in its place in time. */
export function insert(written: Written, folder: Folder, source: keyof Sources, atMs: number, entry: object): Written {
  const added = { seq: 0, repeat: 1, atMs: timeOf(1, atMs), ...entry };
  return damage(written, folder, source, (entries) => numbered([...entries, added].sort((a, b) => a.atMs - b.atMs)));
}

/** As if the run had been stopped at that moment. */
export function until(written: Written, repeat: number, atMs: number): Written {
  let cut = written;
  for (const folder of ["own", "control", "round"] as const) {
    for (const source of SOURCES) cut = without(cut, folder, source, (entry) => entry.atMs > timeOf(repeat, atMs));
  }
  return cut;
}

export const factsOf = ({ round, control }: Written): RoundFacts => roundFactsOf(digestOf(round), [digestOf(control)]);

export const examine = (written: Written) => judgeTrial(written.trial, digestOf(written.own), factsOf(written));

export const judge = (written: Written) => examine(written).result;
