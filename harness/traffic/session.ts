/** What lets the harness and a probe go on where they were, over a new connection. */
import type { Readable } from "node:stream";
import type { Call } from "./messages.js";

/** The probe is lost when a call, or a connection that was cut, has waited this long. */
export const ANSWER_SECONDS = 60;
/** A probe with traffic ends when it has had no call for this long, by when the harness has given it up. */
export const ALONE_SECONDS = ANSWER_SECONDS + 30;

/** A call is known by its `session` and its `id`, however often it is sent. */
export type Message = (Call & { session: string }) | { goodbye: true };

export const lineOf = (message: object): string => `${JSON.stringify(message)}\n`;

/** Unlike `readline`, it drops the unfinished line that a cut leaves. */
export function onMessages<T>(stream: Readable, take: (message: T) => void): void {
  let rest = "";
  stream.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = (rest + chunk).split("\n");
    rest = lines.pop() ?? "";
    for (const line of lines) take(JSON.parse(line) as T);
  });
}
