import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { InputError, causeOf } from "../basics/errors.js";
import { nothingRecorded, SOURCES, type Recorded, type Sources, type Stamp } from "./entries.js";
import { parseEntry } from "./parse-entry.js";

/** Takes a folder's entries one at a time, source after source, so that they need not all be held. */
export interface EntrySink {
  add<Source extends keyof Sources>(source: Source, entry: Sources[Source] & Stamp): void;
  /** That line is damaged. Nothing after it in its file is read. */
  cut(source: keyof Sources, line: number): void;
}

export async function readInto(sink: EntrySink, recordFolder: string, folder: string): Promise<void> {
  for (const source of SOURCES) {
    const file = join(recordFolder, folder, `${source}.ndjson`);
    if (existsSync(file)) await readSource(sink, source, file);
  }
}

export async function readRecorded(recordFolder: string, folder: string): Promise<Recorded> {
  const recorded = nothingRecorded();
  const sink: EntrySink = { add: (source, entry) => (recorded[source] as Stamp[]).push(entry), cut: () => undefined };
  await readInto(sink, recordFolder, folder);
  return recorded;
}

async function readSource(sink: EntrySink, source: keyof Sources, file: string): Promise<void> {
  const input = createReadStream(file);
  let line = 0;
  try {
    for await (const text of createInterface({ input, crlfDelay: Infinity })) {
      line++;
      // `trim` also removes the byte order mark that an editor may have added.
      const json = text.trim();
      if (json === "") continue;
      const entry = parseEntry(source, json);
      if (!entry) return sink.cut(source, line);
      sink.add(source, entry);
    }
  } catch (error) {
    throw error === input.errored ? new InputError([`${file}: cannot be read: ${causeOf(error)}`]) : error;
  } finally {
    input.destroy();
  }
}
