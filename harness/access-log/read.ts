import { InputError } from "../basics/errors.js";
import { labelOf } from "../input/read-text.js";
import type { LogFormat, LogSummary } from "../model/incident.js";
import { counted } from "../text/quantities.js";
import { unknown } from "./formats/format.js";
import { readLogFile } from "./read-file.js";
import { lineReader } from "./read-line.js";
import type { LoggedRequest } from "./request.js";
import { findLogFiles } from "./sources.js";
import { textChunks } from "./text-chunks.js";
import { linesIn, UnreadTally } from "./unread.js";

const OTHER_FILE = unknown("the start of a file that is no access log");
const PROBLEMS_SHOWN = 5;

/** `sources` are files, folders or `-`. Requests come in the order of their lines, which is not that of their starts. */
export async function readAccessLogs(
  sources: string[],
  options: { logFormat?: string },
  onRequest: (request: LoggedRequest) => void,
): Promise<LogSummary> {
  const readLine = lineReader(options.logFormat);
  const [files, problems]: [string[], string[]] = [[], []];
  const formats = new Set<LogFormat>();
  const tally = new UnreadTally();
  let requests = 0;

  for (const { path, isNamed } of await findLogFiles(sources)) {
    const read = await readLogFile(labelOf(path), textChunks(path), readLine, onRequest);
    if (read.problem && isNamed && !read.isLog) throw new InputError([read.problem]);
    if (read.problem) problems.push(read.problem);
    requests += read.requests;
    for (const format of read.formats) formats.add(format);
    if (read.isLog) {
      files.push(labelOf(path));
      for (const lines of read.unread) tally.addAll(lines, lines.count, lines.examples);
    } else if (read.unread[0]) tally.addAll(OTHER_FILE, linesIn(read.unread), read.unread[0].examples.slice(0, 1));
  }

  if (requests === 0) {
    const more = problems.splice(PROBLEMS_SHOWN).length;
    throw new InputError(more > 0 ? [...problems, `No request is in ${counted(more, "more file")} either.`] : problems);
  }
  const unread = tally.list();
  return { files, formats: [...formats], lines: requests + linesIn(unread), requests, unread };
}
