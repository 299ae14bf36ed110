/** Cuts text into the lines that the gateway wrote. */
import { stripVTControlCharacters } from "node:util";
import { unwrap } from "./wrapping.js";

export const MAX_LINE_LENGTH = 2 ** 16;

export class LineTooLong extends Error {
  constructor(
    readonly line: number,
    readonly start: string,
  ) {
    super(`line ${line} is too long`);
  }
}

/** `onLine` gets each line that is not empty, without its wrapping, and returns whether to go on. */
export async function forEachLine(
  chunks: AsyncIterable<string>,
  onLine: (text: string, line: number, writtenAtMs?: number) => boolean,
): Promise<void> {
  const partial = new Map<string, string>();
  let [rest, line] = ["", 0];

  function take(raw: string): boolean {
    line++;
    if (raw.length > MAX_LINE_LENGTH) throw new LineTooLong(line, raw);
    const { text, writtenAtMs, isPartial, stream } = unwrap(raw.includes("\x1b") ? stripVTControlCharacters(raw) : raw);
    let whole = text;
    if (stream !== undefined) {
      whole = (partial.get(stream) ?? "") + text;
      if (whole.length > MAX_LINE_LENGTH) throw new LineTooLong(line, whole);
      partial.set(stream, isPartial ? whole : "");
    }
    whole = whole.trim();
    return isPartial || whole === "" || onLine(whole, line, writtenAtMs);
  }

  for await (const chunk of chunks) {
    let from = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", from)) {
      const raw = rest + chunk.slice(from, end);
      if (!take(raw.endsWith("\r") ? raw.slice(0, -1) : raw)) return;
      rest = "";
      from = end + 1;
    }
    rest += chunk.slice(from);
    // One more, for the CR of a CRLF.
    if (rest.length > MAX_LINE_LENGTH + 1) throw new LineTooLong(line + 1, rest);
  }
  if (rest !== "" && !take(rest)) return;
  for (const text of partial.values()) if (text.trim() !== "") onLine(text.trim(), line);
}
