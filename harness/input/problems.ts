import type { z } from "zod";
import { InputError } from "../basics/errors.js";
import { fileAndLine, formatPath, type Place } from "../model/place.js";
import { redactorFor } from "../secrets/redact.js";
import { printable } from "../text/wording.js";

/** Reports a problem against the flag, file or line that the caller has chosen. */
export type Blame = (message: string) => void;

/** Collects what is wrong with the input, so that the user can fix all of it in one go. */
export class Problems {
  /** For each file or flag, its messages with their line numbers. A message that comes twice is kept once. */
  readonly #bySubject = new Map<string, Map<string, number>>();

  readonly #secrets: string[][] = [];
  #redact = redactorFor([]);

  /** Redacts these texts from every later message. */
  conceal(secrets: string[]): void {
    this.#secrets.push(secrets);
    this.#redact = redactorFor(this.#secrets.flat());
  }

  at(place: Place, message: string): void {
    const path = place.path.length > 0 ? `${formatPath(place.path)}: ` : "";
    this.#add(place.file, `${fileAndLine(place)}  ${path}${this.#redact(message)}`, place.lines.line);
  }

  /** Reports a problem with a flag, or with a file as a whole. */
  about(subject: string, message: string): void {
    this.#add(subject, `${subject}: ${this.#redact(message)}`, 0);
  }

  /** The value of a flag. It is undefined if the flag was not given, or if a problem with it has been reported. */
  parse<T>(flag: string, schema: z.ZodType<T>, value: unknown): T | undefined {
    const { data, error } = schema.optional().safeParse(value);
    for (const { message } of error?.issues ?? []) this.about(flag, message);
    return data;
  }

  throwIfAny(): void {
    const lines = [...this.#bySubject.values()].flatMap((messages) =>
      [...messages].sort(([, a], [, b]) => a - b).map(([text]) => printable(text)),
    );
    if (lines.length > 0) throw new InputError(lines);
  }

  #add(subject: string, text: string, line: number): void {
    const messages = this.#bySubject.get(subject) ?? new Map<string, number>();
    this.#bySubject.set(subject, messages.set(text, line));
  }
}
