/** The harness calls the probe's `Commands` with birpc. Its messages travel as lines of JSON. */
import type { Readable } from "node:stream";

/** The probe is lost when a call, or a connection that was cut, has waited this long. */
export const ANSWER_SECONDS = 60;
/** A probe with traffic exits when it has had no call for this long. By then the harness has given up on it. */
export const ALONE_SECONDS = ANSWER_SECONDS + 30;

// JSON would drop an error's message, which is not enumerable.
const withErrors = (_: string, value: unknown): unknown =>
  value instanceof Error ? { message: value.message } : value;

export const lineOf = (message: object): string => `${JSON.stringify(message, withErrors)}\n`;

/** Unlike `readline`, this drops the unfinished line that a cut connection leaves. */
export function onMessages<T>(stream: Readable, receive: (message: T) => void): void {
  let rest = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) receive(JSON.parse(line) as T);
  });
}
