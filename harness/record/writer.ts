import { appendFileSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { EnvironmentError, messageOf } from "../basics/errors.js";
import { stringifierFor, type Sharing } from "../secrets/redact.js";
import { bySource, type Sources, type Stamp } from "./entries.js";
import type { RunFile } from "./run-file.js";

/** Appends to the files of one folder. Nothing is buffered, so a process that is killed loses nothing. */
export interface Recorder {
  /** Entries that have no `repeat` of their own get this one. */
  repeat: number;
  isFinished?: boolean;
  /** A stamp that the source made is kept. */
  write<Source extends keyof Sources>(source: Source, ...entries: (Sources[Source] & Partial<Stamp>)[]): void;
  /** Marks the folder as done, with all of its evidence in. */
  finish(): void;
}

export interface RecordWriter {
  saveRun(run: RunFile): void;
  recorder(folder: string): Recorder;
  /** Aborts when the disk refuses a write. Writes come from callbacks, which have nobody to throw to. */
  failed: AbortSignal;
}

export function createRecordWriter(recordFolder: string, secrets: string[] = [], sharing?: Sharing): RecordWriter {
  const stringify = stringifierFor(secrets, sharing);
  const failure = new AbortController();
  const attempt = (write: () => void): void => {
    try {
      write();
    } catch (error) {
      failure.abort(new EnvironmentError(`Cannot write the record: ${messageOf(error)}`));
    }
  };

  return {
    failed: failure.signal,

    saveRun: (run) =>
      attempt(() => {
        mkdirSync(recordFolder, { recursive: true });
        writeFileSync(join(recordFolder, "run.json.new"), `${stringify(run, 2)}\n`);
        renameSync(join(recordFolder, "run.json.new"), join(recordFolder, "run.json"));
      }),

    recorder(folder) {
      attempt(() => mkdirSync(join(recordFolder, folder), { recursive: true }));
      const counts = bySource(() => 0);
      return {
        repeat: 0,
        finish() {
          this.isFinished = true;
          this.write("harness", { type: "lengths", lines: { ...counts } }, { type: "phase", phase: "done" });
        },
        write(source, ...entries) {
          const [repeat, atMs] = [this.repeat, Date.now()];
          const lines = entries.map(
            (entry) =>
              `${stringify(Object.assign({ type: entry.type, seq: ++counts[source], repeat, atMs }, entry))}\n`,
          );
          attempt(() => appendFileSync(join(recordFolder, folder, `${source}.ndjson`), lines.join("")));
        },
      };
    },
  };
}
