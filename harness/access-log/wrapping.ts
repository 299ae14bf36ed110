/** What kubectl, stern and container runtimes put around a container's lines. */
import { isoTimeMs } from "./formats/times.js";

export interface Unwrapped {
  text: string;
  writtenAtMs?: number;
  /** Runtimes split a long line. The next line of this stream continues this one. */
  isPartial?: boolean;
  stream?: string;
}

// The fraction tells a prefix from a format that starts with nginx's $time_iso8601.
const TIMESTAMP = String.raw`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d+(?:Z|[+-]\d\d:\d\d)`;
const PREFIX = new RegExp(
  String.raw`^(?=[[\d])(?:\[pod/[^ \]]+\](?: |$))?(?:(${TIMESTAMP})(?: |$)(?:(stdout|stderr) ([FP])(?: |$))?)?`,
);
/** The pod and the container, after the namespace if stern follows several. */
const STERN = [2, 3].map((names) => new RegExp(String.raw`^(?:[a-z\d][a-z\d.-]* ){${names}}`));

function fromDocker(line: string): Unwrapped | undefined {
  try {
    const { log, time, stream } = JSON.parse(line) as Record<string, unknown>;
    if (typeof log !== "string" || typeof time !== "string") return undefined;
    return {
      text: log,
      writtenAtMs: isoTimeMs(time),
      isPartial: !log.endsWith("\n"),
      stream: stream === "stderr" ? stream : "stdout",
    };
  } catch {
    return undefined;
  }
}

export function unwrap(line: string): Unwrapped {
  if (line.startsWith('{"log":')) return fromDocker(line) ?? { text: line };
  const found = PREFIX.exec(line);
  if (!found?.[0]) return { text: line };
  const [prefix, time, stream, tag] = found;
  return { text: line.slice(prefix.length), writtenAtMs: isoTimeMs(time ?? ""), isPartial: tag === "P", stream };
}

/** Nothing marks stern's prefix, so these are only guesses for a line that could not be read as it is. */
export const withoutSternPrefix = (line: string): Unwrapped[] =>
  STERN.filter((prefix) => prefix.test(line)).map((prefix) => unwrap(line.replace(prefix, "")));
